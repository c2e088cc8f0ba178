//! Turns a compiled schema into a set, rule by rule as the evaluator reads it.

use std::rc::Rc;

use super::{ANYTHING, Bits, ChildStep, NOTHING, Sample, SetRule, Sets, Sort, Term, ValueSet};
use crate::compat::budget::ProofBudget;
use crate::json::{Key, TokenKind};
use crate::schema::CompiledSchema;
use crate::schema::parts::{
    Applicator, ArrayRules, FALSE, Id, ObjectRules, Span, Subschema, TRUE, Union, bit,
};

pub(super) struct Lowering<'a> {
    pub sets: &'a mut Sets,
    pub program: &'a [Subschema],
    pub budget: &'a mut ProofBudget,
    lowered: Vec<Option<ValueSet>>,
    /// Placeholders for the subschemas of members and items. They are filled in afterwards, because
    /// such a subschema may refer back to its parent.
    links: Vec<(ValueSet, Id)>,
}

impl Sets {
    /// Returns the set of the values that `schema` accepts. Call [`Self::merge`] before using the
    /// set.
    pub fn of_schema(&mut self, schema: &CompiledSchema, budget: &mut ProofBudget) -> ValueSet {
        let (program, root) = schema.program();
        let lowered = vec![None; program.len()];
        let mut lowering = Lowering { sets: self, program, budget, lowered, links: Vec::new() };
        let set = lowering.with_parts(root);
        while let Some((link, id)) = lowering.links.pop() {
            let parts = vec![lowering.with_parts(id)];
            lowering.sets.terms[link.position()] = Rc::new(Term { rule: SetRule::All, parts });
        }
        set
    }
}

impl Lowering<'_> {
    fn with_parts(&mut self, root: Id) -> ValueSet {
        let mut pending = vec![(root, false)];
        while let Some((id, has_its_parts)) = pending.pop() {
            if has_its_parts {
                self.lowered[id] = Some(self.subschema(id));
            } else if self.lowered[id].is_none() {
                pending.push((id, true));
                let parts = self.program[id].applicators.iter().flat_map(Applicator::parts);
                pending.extend(parts.map(|part| (part, false)));
            }
        }
        self.part(root)
    }

    /// Returns the set of a subschema that applies to the same value, and so is already lowered.
    pub fn part(&self, id: Id) -> ValueSet {
        self.lowered[id].expect("parts are lowered first")
    }

    /// Returns a placeholder for the set of a subschema that applies to a member or an item.
    pub fn inside(&mut self, id: Id) -> ValueSet {
        match id {
            TRUE => ANYTHING,
            FALSE => NOTHING,
            _ => {
                let link = self.sets.push(self.sets.term(ANYTHING), [0, 0]);
                self.links.push((link, id));
                link
            }
        }
    }

    fn subschema(&mut self, id: Id) -> ValueSet {
        let schema = &self.program[id];
        let mut parts = vec![self.sets.add(SetRule::Sorts(sorts(schema)), &[])];
        for list in [&schema.constant, &schema.choices].into_iter().flatten() {
            parts.push(self.sets.listing(&Vec::from_iter(list.values.iter().map(Sample::of))));
        }
        let mut rules = Vec::new();
        if let Some(number) = &schema.number {
            let (lowest, highest) = number.range;
            rules.extend(
                (lowest > f64::MIN).then(|| SetRule::AtLeast(Sort::NUMBERS, Bits::of(lowest))),
            );
            rules.extend(
                (highest < f64::MAX).then(|| SetRule::AtMost(Sort::NUMBERS, Bits::of(highest))),
            );
            rules.extend(number.divisor.as_ref().map(|it| SetRule::MultipleOf(Bits::of(it.value))));
        }
        if let Some(string) = &schema.string {
            rules.extend(lengths(Sort::String, string.characters));
            rules.extend(string.pattern.clone().map(SetRule::Pattern));
            rules.extend(string.format.map(SetRule::Format));
            rules.extend(string.content.map(SetRule::Content));
        }
        if let Some(array) = &schema.array {
            rules.extend(lengths(Sort::Array, array.count));
            rules.extend(array.unique.then_some(SetRule::Unique));
            self.items(array, &mut parts);
        }
        if let Some(object) = &schema.object {
            rules.extend(lengths(Sort::Object, object.count));
            self.members(object, &mut parts);
        }
        parts.extend(rules.into_iter().map(|rule| self.sets.add(rule, &[])));
        parts.extend(schema.applicators.iter().map(|applicator| self.applicator(id, applicator)));
        self.sets.all(parts)
    }

    fn items(&mut self, rules: &ArrayRules, parts: &mut Vec<ValueSet>) {
        for (index, &id) in rules.prefix.iter().enumerate() {
            let item = self.inside(id);
            parts.push(self.sets.add(SetRule::Child(ChildStep::Index(index)), &[item]));
        }
        if let Some(id) = rules.rest.filter(|&id| id != TRUE) {
            let item = self.inside(id);
            parts.push(self.sets.add(SetRule::Items(rules.prefix.len()), &[item]));
        }
        let Some(contains) = &rules.contains else { return };
        let (item, arrays) = (self.inside(contains.schema), self.sets.of_sort(Sort::Array));
        let mut at_least = |count: u64| match count {
            0 => ANYTHING,
            1 => !self.sets.add(SetRule::Items(0), &[!item]),
            _ => u32::try_from(count)
                .map_or(NOTHING, |count| self.sets.add(SetRule::Contains(count as usize), &[item])),
        };
        let counts =
            [at_least(contains.min.unwrap_or(1)), !at_least(contains.max.saturating_add(1))];
        parts.extend(counts.map(|count| self.sets.implies(arrays, count)));
    }

    fn members(&mut self, rules: &ObjectRules, parts: &mut Vec<ValueSet>) {
        for (key, field) in rules.names.keys().iter().zip(&rules.fields) {
            if let Some(id) = field.schema {
                let value = self.inside(id);
                parts.push(
                    self.sets.add(SetRule::Child(ChildStep::Name(key.name().into())), &[value]),
                );
            }
            if field.required {
                parts.push(self.requires(key));
            }
        }
        for (field, names) in &rules.dependent_required {
            parts.push(self.dependent_names(field, names));
        }
        let mut declared = vec![self.sets.strings(declared_names(rules))];
        for (regex, id) in &rules.patterns {
            let (names, value) =
                (self.sets.add(SetRule::Pattern(regex.clone()), &[]), self.inside(*id));
            parts.push(self.sets.add(SetRule::Members, &[names, value]));
            declared.push(names);
        }
        if let Some(id) = rules.additional.filter(|&id| id != TRUE) {
            let (others, value) = (!self.sets.union(declared), self.inside(id));
            parts.push(self.sets.add(SetRule::Members, &[others, value]));
        }
        if let Some(id) = rules.property_names {
            let refused = !self.inside(id);
            parts.push(self.sets.add(SetRule::Members, &[refused, NOTHING]));
        }
    }

    /// The objects that have this field.
    pub fn has(&mut self, field: &Key) -> ValueSet {
        self.sets.having(&ChildStep::Name(field.name().into()), ANYTHING)
    }

    /// The objects that have this field, and all values that are not objects.
    fn requires(&mut self, field: &Key) -> ValueSet {
        let (objects, has) = (self.sets.of_sort(Sort::Object), self.has(field));
        self.sets.implies(objects, has)
    }

    fn dependent_names(&mut self, field: &Key, names: &[Key]) -> ValueSet {
        let needed = Vec::from_iter(names.iter().map(|name| self.has(name)));
        let (has, needed) = (self.has(field), self.sets.all(needed));
        self.sets.implies(has, needed)
    }

    fn applicator(&mut self, holder: Id, applicator: &Applicator) -> ValueSet {
        match applicator {
            Applicator::Also(id) => self.part(*id),
            Applicator::Not(id) => !self.part(*id),
            Applicator::Union(union) => {
                let branches = Vec::from_iter(union.branches.iter().map(|&id| self.part(id)));
                if !union.exclusive || self.is_told_apart(union) {
                    return self.sets.union(branches);
                }
                let (_, several) = self.some_and_several(&branches);
                let some = self.sets.union(branches);
                self.sets.all([some, !several])
            }
            &Applicator::Conditional { condition, then, otherwise } => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|id| self.part(id));
                let both =
                    [self.sets.implies(condition, then), self.sets.implies(!condition, otherwise)];
                self.sets.all(both)
            }
            Applicator::Dependent { field, schema, .. } => {
                let (has, schema) = (self.has(field), self.part(*schema));
                self.sets.implies(has, schema)
            }
            Applicator::DependentNames { field, names } => self.dependent_names(field, names),
            Applicator::UnevaluatedProperties(id) => self.unevaluated(holder, Sort::Object, *id),
            Applicator::UnevaluatedItems(id) => self.unevaluated(holder, Sort::Array, *id),
        }
    }

    /// Returns the values that are in some branch, and the values that are in two or more.
    /// Splitting the list in half keeps the size of both sets linear.
    fn some_and_several(&mut self, branches: &[ValueSet]) -> (ValueSet, ValueSet) {
        if branches.len() < 2 {
            return (branches.first().copied().unwrap_or(NOTHING), NOTHING);
        }
        let (left, right) = branches.split_at(branches.len() / 2);
        let (left, right) = (self.some_and_several(left), self.some_and_several(right));
        let in_both = self.sets.all([left.0, right.0]);
        (!self.sets.all([!left.0, !right.0]), !self.sets.all([!left.1, !right.1, !in_both]))
    }

    /// Whether a constant keeps every value from matching two branches.
    fn is_told_apart(&mut self, union: &Union) -> bool {
        let Some(jump) = &union.jump else { return false };
        let has_tag = jump.tag.as_ref().map(|tag| self.requires(tag));
        let always_has_tag = |&branch: &Id| {
            has_tag.is_none_or(|has_tag| self.sets.is_object_with(self.part(branch), has_tag))
        };
        jump.untagged.is_empty()
            && jump.branches.iter().all(|with_one_constant| with_one_constant.len() <= 1)
            && union.branches.iter().all(always_has_tag)
    }
}

impl Sets {
    /// True only if `set` has nothing but objects, and is an intersection with `part` in it.
    fn is_object_with(&self, set: ValueSet, part: ValueSet) -> bool {
        const MOST_SEARCHED: usize = 16;
        let mut pending = vec![set];
        let is_found = (0..MOST_SEARCHED).any(|_| {
            let Some(next) = pending.pop() else { return false };
            let is_intersection =
                |&it: &ValueSet| self.terms[it.position()].needs_all(it) == Some(true);
            let operands = self.terms[next.position()].operands(next);
            let operands = Vec::from_iter(operands.filter(|_| is_intersection(&next)));
            pending.extend(operands.iter().copied().filter(is_intersection));
            operands.contains(&part)
        });
        is_found && self.whole_sorts(!set) | Sort::Object.bit() == u8::MAX
    }
}

pub(super) fn declared_names(rules: &ObjectRules) -> impl Iterator<Item = Rc<str>> {
    let fields = rules.names.keys().iter().zip(&rules.fields);
    fields.filter(|(_, field)| field.schema.is_some()).map(|(key, _)| key.name().into())
}

/// Returns the sorts that `type` allows. Draft 4's rule that 1.0 is not an integer can be ignored,
/// because published messages are canonical and never hold 1.0.
fn sorts(schema: &Subschema) -> u8 {
    let kinds = [
        (Sort::String, TokenKind::Ascii),
        (Sort::Whole, TokenKind::Integer),
        (Sort::Fraction, TokenKind::Decimal),
        (Sort::True, TokenKind::True),
        (Sort::False, TokenKind::False),
        (Sort::Null, TokenKind::Null),
        (Sort::Array, TokenKind::Array),
        (Sort::Object, TokenKind::Object),
    ];
    let allowed = kinds.into_iter().filter(|(_, kind)| schema.types.kinds() & bit(*kind) != 0);
    allowed.map(|(sort, _)| sort.bit()).sum()
}

fn lengths(sort: Sort, Span { min, max }: Span) -> impl Iterator<Item = SetRule> {
    let least = (min > 0).then(|| SetRule::AtLeast(sort.bit(), Bits::of(min as f64)));
    least
        .into_iter()
        .chain((max < u64::MAX).then(|| SetRule::AtMost(sort.bit(), Bits::of(max as f64))))
}
