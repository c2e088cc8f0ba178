//! Says which rules a refused message breaks, by running its program again and going into each
//! part that fails. If the budget runs out, it keeps what it has found.

use serde_json::{Number, Value};

use super::MAX_ISSUES;
use super::evaluate::Run;
use super::program::*;
use crate::hashed;
use crate::json::{Key, Kind, Node};

/// What it costs to go into a part that fails, in the run's steps.
const VISIT: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub struct Violation<'a> {
    /// Of the value at fault, or of the object that lacks a field.
    pub token: usize,
    pub rule: Rule<'a>,
    /// Whether it is the member's key that breaks the rule, under `propertyNames`.
    pub in_name: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rule<'a> {
    FalseSchema,
    Type(Types),
    Const(&'a Value),
    Enum(&'a [Value]),
    Bound(Bound, &'a Number),
    MultipleOf(f64),
    AtLeast(Counted, u64),
    AtMost(Counted, u64),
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
    /// These two are no rules of the schema: the run gave up.
    MatchBudget,
    StepBudget,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    Characters,
    Items,
    MatchingItems,
    Fields,
}

pub fn explain<'a>(mut run: Run<'a>, root: Id, message: Node) -> Vec<Violation<'a>> {
    let mut explainer = Explainer::new(&mut run, Aim::Report);
    explainer.refused(root, message);
    explainer.found
}

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    Report,
    /// As `Report`, for a key. Its unions are not gone into.
    ReportName,
    /// To find what shows that a union's branch was not meant for the value at this token: its type,
    /// or a constant in it or in one of its direct members.
    Mismatch(usize),
}

struct Explainer<'r, 'a> {
    run: &'r mut Run<'a>,
    aim: Aim,
    found: Vec<Violation<'a>>,
    /// Parts that many references share are gone into once for each token.
    visited: hashed::Set<(u32, usize)>,
}

impl<'r, 'a> Explainer<'r, 'a> {
    fn new(run: &'r mut Run<'a>, aim: Aim) -> Self {
        Self { run, aim, found: Vec::new(), visited: hashed::Set::default() }
    }

    fn is_done(&self) -> bool {
        let wanted = if matches!(self.aim, Aim::Mismatch(_)) { 1 } else { MAX_ISSUES };
        self.found.len() >= wanted || self.run.gave_up.is_some()
    }

    fn add(&mut self, node: Node, rule: Rule<'a>) {
        let in_name = self.aim == Aim::ReportName;
        let violation = Violation { token: node.index() + usize::from(in_name), rule, in_name };
        let is_wanted = match (self.aim, rule) {
            (Aim::Mismatch(token), Rule::Type(_)) => token == violation.token,
            (Aim::Mismatch(_), rule) => matches!(rule, Rule::Const(_)),
            _ => !self.found.contains(&violation),
        };
        if is_wanted && !self.is_done() {
            self.found.push(violation);
        }
    }

    fn add_if(&mut self, is_broken: bool, node: Node, rule: Rule<'a>) {
        if is_broken {
            self.add(node, rule);
        }
    }

    /// For a member or an item.
    fn inside(&mut self, id: Id, node: Node) {
        if !self.is_done() && !self.run.accepts(id, node) {
            self.refused(id, node);
        }
    }

    fn in_place(&mut self, id: Id, node: Node) {
        if !self.is_done()
            && !self.run.accepts(id, node)
            && self.visited.insert((id as u32, node.index()))
        {
            self.refused(id, node);
        }
    }

    fn refused(&mut self, id: Id, node: Node) {
        let schema = &self.run.program[id];
        self.run.spend(VISIT);
        if id == FALSE {
            return self.add(node, Rule::FalseSchema);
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
    fn own_rules(&mut self, schema: &'a Subschema, node: Node) {
        self.add_if(!schema.has_type_of(node), node, Rule::Type(schema.types));
        if let Some(only) = schema.constant.as_ref().filter(|only| !self.run.lists(only, node)) {
            self.add(node, Rule::Const(&only.values[0]));
        }
        if let Some(list) = schema.choices.as_ref().filter(|list| !self.run.lists(list, node)) {
            self.add(node, Rule::Enum(&list.values));
        }
        if matches!(self.aim, Aim::Mismatch(token) if token != node.index()) || self.is_done() {
            return;
        }
        match (node.kind(), schema) {
            (Kind::Array, Subschema { array: Some(rules), .. }) => self.array(rules, node),
            (Kind::Object, Subschema { object: Some(rules), .. }) => self.object(rules, node),
            (kind, Subschema { number: Some(rules), .. }) if bit(kind) & NUMBERS != 0 => {
                self.number(rules, node);
            }
            (kind, Subschema { string: Some(rules), .. }) if bit(kind) & STRINGS != 0 => {
                self.string(rules, node);
            }
            _ => {}
        }
    }

    fn count(&mut self, node: Node, count: usize, span: Span, counted: Counted) {
        self.add_if((count as u64) < span.min, node, Rule::AtLeast(counted, span.min));
        self.add_if(count as u64 > span.max, node, Rule::AtMost(counted, span.max));
    }

    fn number(&mut self, rules: &'a NumberRules, node: Node) {
        for (bound, limit) in &rules.bounds {
            self.add_if(!bound.is_met(limit, node), node, Rule::Bound(*bound, limit));
        }
        if let Some(divisor) = &rules.divisor {
            let divides = match node.big_integer() {
                Some(digits) => divisor.divides_digits(digits),
                None => divisor.divides(node.number()),
            };
            self.add_if(!divides, node, Rule::MultipleOf(divisor.value));
        }
    }

    fn string(&mut self, rules: &'a StringRules, node: Node) {
        let characters = self.run.characters(rules, node);
        self.count(node, characters, rules.characters, Counted::Characters);
        if let Some(regex) = rules.pattern.as_ref().filter(|regex| !self.run.matches(regex, node)) {
            let stands_for = rules.pattern_stands_for.as_deref();
            self.add(node, Rule::Pattern { source: &regex.source, stands_for });
        }
        if let Some(format) = rules.format {
            self.run.spend(format.steps(node.text()));
            self.add_if(!format.accepts(node.text()), node, Rule::Format(format.name()));
        }
        if let Some(rule) = rules.content.as_ref().and_then(|it| it.rule_broken_by(node.text())) {
            self.add(node, rule);
        }
    }

    fn array(&mut self, rules: &'a ArrayRules, array: Node) {
        self.count(array, array.count(), rules.count, Counted::Items);
        let has_repeats = rules.unique && !self.run.is_unique(array);
        self.add_if(has_repeats, array, Rule::UniqueItems);
        let prefix = |this: &mut Self| {
            rules.prefix.iter().zip(array.elements()).for_each(|(&id, item)| this.inside(id, item));
        };
        if rules.is_old_tuple {
            prefix(self);
        }
        match rules.rest {
            Some(FALSE) if rules.is_old_tuple => {
                let most = rules.prefix.len();
                self.add_if(array.count() > most, array, Rule::AdditionalItems(most as u64));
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
        self.add_if(contains.min.is_none() && matching == 0, array, Rule::Contains);
        let span = Span { min: contains.min.unwrap_or(0), max: contains.max };
        self.count(array, matching, span, Counted::MatchingItems);
    }

    fn object(&mut self, rules: &'a ObjectRules, object: Node) {
        self.count(object, object.count(), rules.count, Counted::Fields);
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
        self.run.spend(VISIT / 8 * object.count());
        undeclared.into_iter().for_each(|value| self.add(value, Rule::AdditionalProperties));
        match rules.property_names.filter(|_| self.aim == Aim::Report) {
            Some(FALSE) => self.add_if(object.count() > 0, object, Rule::FalseSchema),
            Some(id) => {
                self.aim = Aim::ReportName;
                object.members().for_each(|(key, _)| self.inside(id, key));
                self.aim = Aim::Report;
            }
            None => {}
        }
    }

    fn missing(&mut self, rules: &'a ObjectRules, object: Node) {
        let mut is_present = vec![false; rules.fields.len()];
        for at in object.members().filter_map(|(key, _)| rules.names.find_key(key)) {
            is_present[at] = true;
        }
        for &at in rules.required.iter().filter(|&&at| !is_present[at]) {
            self.add(object, Rule::Required(rules.names.keys()[at].name()));
        }
        for (field, names) in &rules.dependent_required {
            self.dependent_names(object, field, names);
        }
    }

    fn dependent_names(&mut self, object: Node, field: &Key, names: &'a [Key]) {
        if self.run.has(object, field) {
            for name in names {
                let is_missing = !self.run.has(object, name);
                self.add_if(is_missing, object, Rule::Required(name.name()));
            }
        }
    }

    fn patterns(&mut self, rules: &ObjectRules, key: Node, value: Node) {
        for (regex, id) in &rules.patterns {
            if self.run.may_go_on(key) && self.run.matches(regex, key) {
                self.inside(*id, value);
            }
        }
    }

    fn applicator(&mut self, schema: &'a Subschema, applicator: &'a Applicator, node: Node) {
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
            Applicator::Not(id) if self.run.accepts(id, node) => self.add(node, Rule::Not),
            Applicator::UnevaluatedProperties(id) if node.kind() == Kind::Object => {
                self.unevaluated(schema, id, node);
            }
            Applicator::UnevaluatedItems(id) if node.kind() == Kind::Array => {
                self.unevaluated(schema, id, node);
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn unevaluated(&mut self, schema: &'a Subschema, id: Id, node: Node) {
        for value in self.run.unevaluated(schema, node, true) {
            match node.kind() {
                _ if self.is_done() || self.run.accepts(id, value) => {}
                Kind::Object => self.add(value, Rule::UnevaluatedProperties),
                _ => return self.add(node, Rule::UnevaluatedItems),
            }
        }
    }

    /// Reports the one branch that the sender must have meant, if the others have the wrong type
    /// or the wrong tag. That is the case for a nullable field and for a discriminated union.
    fn union(&mut self, union: &'a Union, node: Node) {
        let rule = if union.exclusive { Rule::OneOf } else { Rule::AnyOf };
        match self.run.matching_branches(union, node) {
            0 if self.aim == Aim::ReportName => self.add(node, rule),
            0 => match self.meant_branch(union, node) {
                Ok(branch) => self.in_place(branch, node),
                Err(token) => self.add(node.tape.node(token), rule),
            },
            1 => {}
            _ => self.add(node, Rule::OnlyOneOf),
        }
    }

    /// Or else the token to blame: the tag, if all branches fail on the same one.
    #[inline(never)]
    fn meant_branch(&mut self, union: &Union, node: Node) -> Result<Id, usize> {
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
