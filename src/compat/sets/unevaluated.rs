//! `unevaluatedProperties` and `unevaluatedItems`, written out as plain rules about members and
//! items.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::lower::{Lowering, declared_names};
use super::{ANYTHING, ChildStep, NOTHING, SetRule, Sort, ValueSet};
use crate::schema::parts::{Applicator, Id, Subschema};

/// The most groups that may apply conditionally. Each one doubles the size of the resulting set.
const MOST_CONDITIONAL_GROUPS: usize = 6;
/// What it costs to look at one subschema.
const VISIT_STEPS: usize = 20;

/// The names and the groups that a schema's parts evaluate. Each has a list of conditions, and is
/// evaluated if any of them holds.
#[derive(Default)]
struct Evaluated {
    names: BTreeMap<Rc<str>, Vec<ValueSet>>,
    groups: BTreeMap<EvaluatedGroup, Vec<ValueSet>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EvaluatedGroup {
    /// The members with these names, or the items with these values.
    Matching(ValueSet),
    /// The items before this index.
    Prefix(usize),
}

impl Lowering<'_> {
    pub(super) fn unevaluated(&mut self, holder: Id, sort: Sort, rest: Id) -> ValueSet {
        let Some(Evaluated { names, groups }) = self.evaluated(holder, sort) else {
            return self.sets.add(SetRule::Opaque(sort.bit(), self.sets.terms.len()), &[]);
        };
        let rest = self.inside(rest);
        let names = Vec::from_iter(names.into_iter().map(|(it, when)| (it, self.sets.union(when))));
        let groups =
            Vec::from_iter(groups.into_iter().map(|(it, when)| (it, self.sets.union(when))));
        let conditional = groups.iter().filter(|(_, when)| *when != ANYTHING).count();
        let cost = ((1 + names.len()) * VISIT_STEPS) << conditional.min(MOST_CONDITIONAL_GROUPS);
        if conditional > MOST_CONDITIONAL_GROUPS || !self.budget.spend(cost) {
            return self.sets.add(SetRule::Opaque(sort.bit(), self.sets.terms.len()), &[]);
        }
        // Build one alternative for each subset of the groups that apply. An alternative need not
        // require that the other groups do not apply, because more groups can only accept more
        // values.
        let mut ways = vec![(ANYTHING, NOTHING, 0)];
        for (group, when) in groups {
            let count = ways.len();
            for at in 0..count {
                let (condition, matching, prefix) = ways[at];
                let condition = self.sets.all([condition, when]);
                ways.push(match group {
                    EvaluatedGroup::Matching(more) => {
                        (condition, self.sets.union([matching, more]), prefix)
                    }
                    EvaluatedGroup::Prefix(length) => (condition, matching, prefix.max(length)),
                });
            }
            if when == ANYTHING {
                ways.drain(..count);
            }
        }
        let ways = Vec::from_iter(ways.into_iter().map(|(condition, matching, prefix)| {
            let passes = if sort == Sort::Object {
                self.other_members(&names, matching, rest)
            } else {
                let item = self.sets.union([matching, rest]);
                self.sets.add(SetRule::Items(prefix), &[item])
            };
            !self.sets.all([condition, passes])
        }));
        !self.sets.all(ways)
    }

    fn other_members(
        &mut self,
        names: &[(Rc<str>, ValueSet)],
        matching: ValueSet,
        rest: ValueSet,
    ) -> ValueSet {
        let named = self.sets.strings(names.iter().map(|(name, _)| name.clone()));
        let others = !self.sets.union([named, matching]);
        let mut parts = vec![self.sets.add(SetRule::Members, &[others, rest])];
        for (name, when) in names.iter().filter(|(_, when)| *when != ANYTHING) {
            let passes = if matching == NOTHING {
                self.sets.add(SetRule::Child(ChildStep::Name(name.clone())), &[rest])
            } else {
                let only = self.sets.strings([name.clone()]);
                let unmatched = self.sets.all([only, !matching]);
                self.sets.add(SetRule::Members, &[unmatched, rest])
            };
            parts.push(self.sets.implies(!*when, passes));
        }
        self.sets.all(parts)
    }

    /// Collects what the parts of `holder` evaluate. Returns None if the budget runs out.
    fn evaluated(&mut self, holder: Id, sort: Sort) -> Option<Evaluated> {
        let (mut found, mut seen) = (Evaluated::default(), BTreeSet::new());
        let mut pending = vec![(holder, ANYTHING)];
        while let Some((id, when)) = pending.pop() {
            let schema = &self.program[id];
            if !self.budget.spend(VISIT_STEPS) {
                return None;
            }
            if !seen.insert((id, when)) {
                continue;
            }
            for group in self.groups(schema, sort, id == holder) {
                found.groups.entry(group).or_default().push(when);
            }
            let objects = schema.object.as_deref().filter(|_| sort == Sort::Object);
            for name in objects.into_iter().flat_map(declared_names) {
                self.budget.spend(VISIT_STEPS);
                found.names.entry(name).or_default().push(when);
            }
            for applicator in &schema.applicators {
                for (part, condition) in self.applied(applicator) {
                    pending.push((part, self.sets.all([when, condition])));
                }
            }
        }
        Some(found)
    }

    /// Returns an applicator's parts, each with the set of values for which that part's evaluations
    /// count.
    fn applied(&mut self, applicator: &Applicator) -> Vec<(Id, ValueSet)> {
        match *applicator {
            Applicator::Also(id) => vec![(id, ANYTHING)],
            Applicator::Union(ref union) => {
                union.branches.iter().map(|&branch| (branch, self.part(branch))).collect()
            }
            Applicator::Conditional { condition, then, otherwise } => {
                let holds = self.part(condition);
                vec![(condition, holds), (then, holds), (otherwise, !holds)]
            }
            Applicator::Dependent { ref field, schema, evaluates: true } => {
                vec![(schema, self.has(field))]
            }
            _ => Vec::new(),
        }
    }

    fn groups(&mut self, schema: &Subschema, sort: Sort, is_holder: bool) -> Vec<EvaluatedGroup> {
        let mut takes_the_rest = !is_holder
            && schema.applicators.iter().any(|applicator| match applicator {
                Applicator::UnevaluatedProperties(_) => sort == Sort::Object,
                Applicator::UnevaluatedItems(_) => sort == Sort::Array,
                _ => false,
            });
        let mut groups = Vec::new();
        if let (Sort::Object, Some(rules)) = (sort, &schema.object) {
            takes_the_rest |= rules.additional.is_some();
            for (regex, _) in &rules.patterns {
                groups.push(EvaluatedGroup::Matching(
                    self.sets.add(SetRule::Pattern(regex.clone()), &[]),
                ));
            }
        }
        if let (Sort::Array, Some(rules)) = (sort, &schema.array) {
            takes_the_rest |= rules.rest.is_some();
            groups.extend(
                (!rules.prefix.is_empty()).then_some(EvaluatedGroup::Prefix(rules.prefix.len())),
            );
            let contains = rules.contains.as_ref().filter(|contains| contains.evaluates);
            groups.extend(contains.map(|it| EvaluatedGroup::Matching(self.inside(it.schema))));
        }
        if takes_the_rest { vec![EvaluatedGroup::Matching(ANYTHING)] } else { groups }
    }
}
