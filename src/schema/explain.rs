//! Lists the rules that a refused message breaks. It runs the program again, and descends into each
//! subschema that fails. If the budget runs out, it returns the violations found so far.

use serde_json::{Number, Value};

use super::MAX_ISSUES;
use super::evaluate::SchemaRun;
use super::program::*;
use crate::hashed;
use crate::json::{Key, TapeNode, TokenKind};

/// The cost, in the run's steps, of descending into a subschema that fails.
const VISIT_STEPS: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub struct Violation<'a> {
    /// The token of the value at fault, or of the object that lacks a field.
    pub token: usize,
    pub rule: BrokenRule<'a>,
    /// Whether it is the member's key that breaks the rule, under `propertyNames`.
    pub in_name: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BrokenRule<'a> {
    FalseSchema,
    Type(Types),
    Const(&'a Value),
    Enum(&'a [Value]),
    Bound(NumberBound, &'a Number),
    MultipleOf(f64),
    AtLeast(CountUnit, u64),
    AtMost(CountUnit, u64),
    Pattern {
        source: &'a str,
        stands_for: Option<&'a str>,
    },
    Format(&'static str),
    Encoding(&'static str),
    MediaType(&'static str),
    UniqueItems,
    AdditionalItems(u64),
    Contains,
    UnevaluatedItems,
    Required(&'a str),
    AdditionalProperties,
    UnevaluatedProperties,
    AnyOf,
    OneOf,
    OnlyOneOf,
    Not,
    /// `MatchBudget` and `StepBudget` are not rules of the schema. They mean that the run gave up.
    MatchBudget,
    StepBudget,
}

/// What a minimum or a maximum counts.
#[derive(Clone, Copy, PartialEq)]
pub enum CountUnit {
    Characters,
    Items,
    MatchingItems,
    Fields,
}

pub fn explain<'a>(mut run: SchemaRun<'a>, root: Id, message: TapeNode) -> Vec<Violation<'a>> {
    let mut explainer = Explainer::new(&mut run, Aim::Report);
    explainer.refused(root, message);
    explainer.found
}

/// What an [`Explainer`] is looking for.
#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Report,
    /// Like `Report`, for a key under `propertyNames`. The branches of its unions are not examined.
    ReportName,
    /// Looks for evidence that a union's branch was not meant for the value at this token. The
    /// evidence is a wrong type, or a wrong constant in the value or in one of its direct members.
    Mismatch(usize),
}

struct Explainer<'r, 'a> {
    run: &'r mut SchemaRun<'a>,
    aim: Aim,
    found: Vec<Violation<'a>>,
    /// The pairs of a subschema and a token that have been explained. A subschema that many
    /// references share is explained only once for each token.
    visited: hashed::Set<(u32, usize)>,
}

impl<'r, 'a> Explainer<'r, 'a> {
    fn new(run: &'r mut SchemaRun<'a>, aim: Aim) -> Self {
        Self { run, aim, found: Vec::new(), visited: hashed::Set::default() }
    }

    fn is_done(&self) -> bool {
        let wanted = if matches!(self.aim, Aim::Mismatch(_)) { 1 } else { MAX_ISSUES };
        self.found.len() >= wanted || self.run.gave_up.is_some()
    }

    fn add(&mut self, node: TapeNode, rule: BrokenRule<'a>) {
        let in_name = self.aim == Aim::ReportName;
        let violation = Violation { token: node.index() + usize::from(in_name), rule, in_name };
        let is_wanted = match (self.aim, rule) {
            (Aim::Mismatch(token), BrokenRule::Type(_)) => token == violation.token,
            (Aim::Mismatch(_), rule) => matches!(rule, BrokenRule::Const(_)),
            _ => !self.found.contains(&violation),
        };
        if is_wanted && !self.is_done() {
            self.found.push(violation);
        }
    }

    fn add_if(&mut self, is_broken: bool, node: TapeNode, rule: BrokenRule<'a>) {
        if is_broken {
            self.add(node, rule);
        }
    }

    /// Explains a subschema that applies to a member or an item.
    fn inside(&mut self, id: Id, node: TapeNode) {
        if !self.is_done() && !self.run.accepts(id, node) {
            self.refused(id, node);
        }
    }

    fn in_place(&mut self, id: Id, node: TapeNode) {
        if !self.is_done()
            && !self.run.accepts(id, node)
            && self.visited.insert((id as u32, node.index()))
        {
            self.refused(id, node);
        }
    }

    fn refused(&mut self, id: Id, node: TapeNode) {
        let schema = &self.run.program[id];
        self.run.spend(VISIT_STEPS);
        if id == FALSE {
            return self.add(node, BrokenRule::FalseSchema);
        }
        self.own_rules(schema, node);
        if self.run.descend(node) {
            for applicator in &schema.applicators {
                self.applicator(schema, applicator, node);
            }
        }
        self.run.ascend();
    }

    #[inline(never)]
    fn own_rules(&mut self, schema: &'a Subschema, node: TapeNode) {
        self.add_if(!schema.has_type_of(node), node, BrokenRule::Type(schema.types));
        if let Some(only) =
            schema.constant.as_ref().filter(|only| !self.run.is_listed_in(only, node))
        {
            self.add(node, BrokenRule::Const(&only.values[0]));
        }
        if let Some(list) =
            schema.choices.as_ref().filter(|list| !self.run.is_listed_in(list, node))
        {
            self.add(node, BrokenRule::Enum(&list.values));
        }
        if matches!(self.aim, Aim::Mismatch(token) if token != node.index()) || self.is_done() {
            return;
        }
        match (node.kind(), schema) {
            (TokenKind::Array, Subschema { array: Some(rules), .. }) => self.array(rules, node),
            (TokenKind::Object, Subschema { object: Some(rules), .. }) => self.object(rules, node),
            (kind, Subschema { number: Some(rules), .. }) if bit(kind) & NUMBERS != 0 => {
                self.number(rules, node);
            }
            (kind, Subschema { string: Some(rules), .. }) if bit(kind) & STRINGS != 0 => {
                self.string(rules, node);
            }
            _ => {}
        }
    }

    fn count(&mut self, node: TapeNode, count: usize, span: Span, counted: CountUnit) {
        self.add_if((count as u64) < span.min, node, BrokenRule::AtLeast(counted, span.min));
        self.add_if(count as u64 > span.max, node, BrokenRule::AtMost(counted, span.max));
    }

    fn number(&mut self, rules: &'a NumberRules, node: TapeNode) {
        for (bound, limit) in &rules.bounds {
            self.add_if(!bound.is_met(limit, node), node, BrokenRule::Bound(*bound, limit));
        }
        if let Some(divisor) = &rules.divisor {
            let divides = match node.big_integer() {
                Some(digits) => divisor.divides_digits(digits),
                None => divisor.divides(node.number()),
            };
            self.add_if(!divides, node, BrokenRule::MultipleOf(divisor.value));
        }
    }

    fn string(&mut self, rules: &'a StringRules, node: TapeNode) {
        let characters = self.run.characters(rules, node);
        self.count(node, characters, rules.characters, CountUnit::Characters);
        if let Some(regex) = rules.pattern.as_ref().filter(|regex| !self.run.matches(regex, node)) {
            let stands_for = rules.pattern_stands_for.as_deref();
            self.add(node, BrokenRule::Pattern { source: &regex.source, stands_for });
        }
        if let Some(format) = rules.format {
            self.run.spend(format.steps(node.text()));
            self.add_if(!format.accepts(node.text()), node, BrokenRule::Format(format.name()));
        }
        if let Some(rule) = rules.content.as_ref().and_then(|it| it.rule_broken_by(node.text())) {
            self.add(node, rule);
        }
    }

    fn array(&mut self, rules: &'a ArrayRules, array: TapeNode) {
        self.count(array, array.count(), rules.count, CountUnit::Items);
        let has_repeats = rules.unique && !self.run.is_unique(array);
        self.add_if(has_repeats, array, BrokenRule::UniqueItems);
        let prefix = |this: &mut Self| {
            rules.prefix.iter().zip(array.elements()).for_each(|(&id, item)| this.inside(id, item));
        };
        if rules.is_old_tuple {
            prefix(self);
        }
        match rules.rest {
            Some(FALSE) if rules.is_old_tuple => {
                let most = rules.prefix.len();
                self.add_if(array.count() > most, array, BrokenRule::AdditionalItems(most as u64));
            }
            Some(id) => {
                for item in array.elements().skip(rules.prefix.len()) {
                    self.inside(id, item);
                    if self.is_done() {
                        return;
                    }
                }
            }
            None => {}
        }
        if !rules.is_old_tuple {
            prefix(self);
        }
        let Some(contains) = &rules.contains else { return };
        let matching = self.run.contained(contains, array) as usize;
        self.add_if(contains.min.is_none() && matching == 0, array, BrokenRule::Contains);
        let span = Span { min: contains.min.unwrap_or(0), max: contains.max };
        self.count(array, matching, span, CountUnit::MatchingItems);
    }

    fn object(&mut self, rules: &'a ObjectRules, object: TapeNode) {
        self.count(object, object.count(), rules.count, CountUnit::Fields);
        if self.aim == Aim::Report {
            self.missing(rules, object);
        }
        // Without `additionalProperties`, all of `properties` is reported before any pattern.
        let is_open = rules.additional.is_none_or(|id| id == TRUE);
        let mut undeclared = Vec::new();
        for (key, value) in object.members() {
            if self.is_done() {
                return;
            }
            if let Some(id) = rules.names.find_key(key).and_then(|at| rules.fields[at].schema) {
                self.inside(id, value);
            }
            if is_open {
                continue;
            }
            self.patterns(rules, key, value);
            match rules.additional.filter(|_| !self.run.declares(rules, key)) {
                Some(FALSE) if undeclared.len() < MAX_ISSUES => undeclared.push(value),
                Some(FALSE) | None => {}
                Some(id) => self.inside(id, value),
            }
        }
        if is_open && !rules.patterns.is_empty() {
            object.members().for_each(|(key, value)| self.patterns(rules, key, value));
        }
        self.run.spend(VISIT_STEPS / 8 * object.count());
        undeclared.into_iter().for_each(|value| self.add(value, BrokenRule::AdditionalProperties));
        match rules.property_names.filter(|_| self.aim == Aim::Report) {
            Some(FALSE) => self.add_if(object.count() > 0, object, BrokenRule::FalseSchema),
            Some(id) => {
                self.aim = Aim::ReportName;
                object.members().for_each(|(key, _)| self.inside(id, key));
                self.aim = Aim::Report;
            }
            None => {}
        }
    }

    fn missing(&mut self, rules: &'a ObjectRules, object: TapeNode) {
        let mut is_present = vec![false; rules.fields.len()];
        for at in object.members().filter_map(|(key, _)| rules.names.find_key(key)) {
            is_present[at] = true;
        }
        for &at in rules.required.iter().filter(|&&at| !is_present[at]) {
            self.add(object, BrokenRule::Required(rules.names.keys()[at].name()));
        }
        for (field, names) in &rules.dependent_required {
            self.dependent_names(object, field, names);
        }
    }

    fn dependent_names(&mut self, object: TapeNode, field: &Key, names: &'a [Key]) {
        if self.run.has(object, field) {
            for name in names {
                let is_missing = !self.run.has(object, name);
                self.add_if(is_missing, object, BrokenRule::Required(name.name()));
            }
        }
    }

    fn patterns(&mut self, rules: &ObjectRules, key: TapeNode, value: TapeNode) {
        for (regex, id) in &rules.patterns {
            if self.run.may_go_on(key) && self.run.matches(regex, key) {
                self.inside(*id, value);
            }
        }
    }

    fn applicator(&mut self, schema: &'a Subschema, applicator: &'a Applicator, node: TapeNode) {
        match *applicator {
            _ if self.is_done() => {}
            Applicator::Also(id) => self.in_place(id, node),
            Applicator::Conditional { condition, then, otherwise } => {
                let chosen = if self.run.accepts(condition, node) { then } else { otherwise };
                self.in_place(chosen, node);
            }
            Applicator::Dependent { ref field, schema, .. } if self.run.has(node, field) => {
                self.in_place(schema, node);
            }
            _ if matches!(self.aim, Aim::Mismatch(_)) => {}
            Applicator::DependentNames { ref field, ref names } => {
                self.dependent_names(node, field, names);
            }
            Applicator::Union(ref union) => self.union(union, node),
            Applicator::Not(id) if self.run.accepts(id, node) => self.add(node, BrokenRule::Not),
            Applicator::UnevaluatedProperties(id) if node.kind() == TokenKind::Object => {
                self.unevaluated(schema, id, node);
            }
            Applicator::UnevaluatedItems(id) if node.kind() == TokenKind::Array => {
                self.unevaluated(schema, id, node);
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn unevaluated(&mut self, schema: &'a Subschema, id: Id, node: TapeNode) {
        for value in self.run.unevaluated(schema, node, true) {
            match node.kind() {
                _ if self.is_done() || self.run.accepts(id, value) => {}
                TokenKind::Object => self.add(value, BrokenRule::UnevaluatedProperties),
                _ => return self.add(node, BrokenRule::UnevaluatedItems),
            }
        }
    }

    /// Explains a failed union. If all branches but one have the wrong type or the wrong tag, the
    /// sender must have meant that one, so its violations are reported. This covers nullable fields
    /// and discriminated unions.
    fn union(&mut self, union: &'a Union, node: TapeNode) {
        let rule = if union.exclusive { BrokenRule::OneOf } else { BrokenRule::AnyOf };
        match self.run.matching_branches(union, node) {
            0 if self.aim == Aim::ReportName => self.add(node, rule),
            0 => match self.meant_branch(union, node) {
                Ok(branch) => self.in_place(branch, node),
                Err(token) => self.add(node.tape.node(token), rule),
            },
            1 => {}
            _ => self.add(node, BrokenRule::OnlyOneOf),
        }
    }

    /// Returns the one branch that the sender must have meant. If there is no such branch, returns
    /// the token to blame: the tag if every branch fails on the same one, and otherwise the union's
    /// value.
    #[inline(never)]
    fn meant_branch(&mut self, union: &Union, node: TapeNode) -> Result<Id, usize> {
        let (mut meant, mut blamed) = (None, None);
        for &branch in &union.branches {
            let mut probe = Explainer::new(self.run, Aim::Mismatch(node.index()));
            probe.refused(branch, node);
            match probe.found.first().map(|mismatch| mismatch.token) {
                Some(token) if blamed.is_none_or(|other| other == token) => blamed = Some(token),
                Some(_) => blamed = Some(node.index()),
                None if meant.replace(branch).is_some() => return Err(node.index()),
                None => {}
            }
        }
        meant.ok_or(blamed.unwrap_or(node.index()))
    }
}
