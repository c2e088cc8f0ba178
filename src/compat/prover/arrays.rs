//! Finds an array that satisfies a case, item by item. The array gets no more items than it needs.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::case::Case;
use super::{MOST_NESTED, Prover, ProverAnswer};
use crate::compat::sets::{ANYTHING, ChildStep, Sample, SampleValue, SetRule, ValueSet};

/// Under `uniqueItems`, how many earlier items may be given other values to free a value for the
/// next item.
const MOST_SWAPS: usize = 16;

/// What a case says about an array as a whole.
#[derive(Default)]
struct ArrayLayout {
    shortest: usize,
    longest: usize,
    /// From this index on, the same rules hold for every item.
    tail: usize,
    demands: Vec<Demand>,
    /// Each entry `(limit, set)` says that fewer than `limit` items are in `set`.
    limits: Vec<(usize, ValueSet)>,
    /// `Some(true)` if all items must differ, and `Some(false)` if two must be equal.
    unique: Option<bool>,
}

/// At least `count` items, from an index on, are among `values`.
#[derive(Clone, Copy)]
struct Demand {
    from: usize,
    count: usize,
    values: ValueSet,
}

impl Prover {
    pub(super) fn array(&mut self, case: &Case) -> ProverAnswer {
        let Some(layout) = self.layout(case) else { return ProverAnswer::Empty };
        if self.has_impossible_counts(case, &layout) {
            return ProverAnswer::Empty;
        }
        let answer = self.array_meeting(case, &layout.demands);
        if layout.unique != Some(false) || answer.is_empty() {
            return answer;
        }
        // Only one pair of equal items is tried, so a failure from here on proves nothing.
        match self.with_equal_pair(case, &layout).map(|arrays| self.case_with(case, arrays)) {
            Ok(Some(case)) => self
                .array_meeting(&case, &layout.demands)
                .example()
                .map_or(ProverAnswer::Unknown, ProverAnswer::Example),
            Ok(None) => ProverAnswer::Unknown,
            Err(why) => why,
        }
    }

    pub(super) fn tail(&mut self, case: &Case) -> usize {
        self.tentatively(|this| this.layout(case)).map_or(0, |layout| layout.tail)
    }

    /// Collects what the case says about the array as a whole. Returns None if no length is
    /// possible.
    fn layout(&mut self, case: &Case) -> Option<ArrayLayout> {
        let (shortest, longest) = self.lengths(case)?;
        let mut layout = ArrayLayout { shortest, longest, ..ArrayLayout::default() };
        for step in case.steps() {
            let ChildStep::Index(index) = step else { continue };
            layout.tail = index + 1;
            if case.has(&step) {
                layout.shortest = layout.shortest.max(index + 1);
            }
        }
        for (term, is_met) in self.rules(case) {
            match (&term.rule, is_met) {
                (&SetRule::Items(from), _) => {
                    layout.tail = layout.tail.max(from);
                    let demand = Demand { from, count: 1, values: !term.parts[0] };
                    layout.demands.extend((!is_met).then_some(demand));
                }
                (&SetRule::Contains(count), true) => {
                    layout.demands.push(Demand { from: 0, count, values: term.parts[0] });
                }
                (&SetRule::Contains(count), false) => layout.limits.push((count, term.parts[0])),
                (SetRule::Unique, _) => layout.unique = Some(is_met),
                _ => {}
            }
        }
        // The array must end before the first index for which no value is possible.
        let last = layout.tail.min(layout.longest);
        let end = (0..=last).find(|&index| self.item(case, index, &[]).is_empty());
        layout.longest = layout.longest.min(end.unwrap_or(usize::MAX));
        (layout.shortest <= layout.longest).then_some(layout)
    }

    fn item(&mut self, case: &Case, index: usize, more: &[ValueSet]) -> ProverAnswer {
        let child = self.child(case, &ChildStep::Index(index));
        self.ask_inside(&[&child, more].concat())
    }

    /// Returns true only if counting proves the case impossible: a demand cannot get enough items,
    /// or a limit must be exceeded.
    fn has_impossible_counts(&mut self, case: &Case, layout: &ArrayLayout) -> bool {
        // Counts the indexes in `from..end` whose item may be in all of `sets`.
        let mut possible = |from: usize, end: usize, sets: &[ValueSet]| -> usize {
            let tail = layout.tail.min(end).max(from);
            let runs =
                (from..tail).map(|index| (index, 1)).chain([(tail, end.saturating_sub(tail))]);
            let open = runs.filter(|&(index, _)| !self.item(case, index, sets).is_empty());
            open.map(|(_, length)| length).sum()
        };
        let ArrayLayout { shortest, longest, demands, limits, .. } = layout;
        let is_unmet = demands.iter().any(|&Demand { from, count, values }| {
            possible(from, *longest, &[values]) < count
                || limits.iter().any(|&(limit, limited)| {
                    possible(from, *longest, &[values, !limited]).saturating_add(limit - 1) < count
                })
        });
        is_unmet
            || limits
                .iter()
                .any(|&(limit, limited)| shortest - possible(0, *shortest, &[!limited]) >= limit)
    }

    /// Finds one value that two indexes both allow, to break `uniqueItems`. Returns the set of
    /// arrays that have this value at both indexes.
    fn with_equal_pair(
        &mut self,
        case: &Case,
        layout: &ArrayLayout,
    ) -> Result<ValueSet, ProverAnswer> {
        let mut why = ProverAnswer::Empty;
        for second in 1..layout.longest.min(layout.tail + 2) {
            let also = self.child(case, &ChildStep::Index(second));
            for first in 0..second {
                match self.item(case, first, &also) {
                    ProverAnswer::Example(sample) if self.budget.spend(sample.bytes) => {
                        let only = self.sets.listing(&[sample]);
                        let both =
                            [first, second].map(|at| self.sets.having(&ChildStep::Index(at), only));
                        return Ok(self.sets.all(both));
                    }
                    ProverAnswer::Empty => {}
                    _ if self.budget.is_spent() => return Err(ProverAnswer::Unknown),
                    _ => why = ProverAnswer::Unknown,
                }
            }
        }
        Err(why)
    }

    /// Finds an array that meets `demands`, by trying each index for the first demanded item. All
    /// indexes in the tail have the same rules, so only one of them is tried.
    fn array_meeting(&mut self, case: &Case, demands: &[Demand]) -> ProverAnswer {
        let Some(layout) = self.layout(case) else { return ProverAnswer::Empty };
        let Some((&Demand { from, count, values }, others)) = demands.split_first() else {
            return if self.has_impossible_counts(case, &layout) {
                ProverAnswer::Empty
            } else {
                self.items(case, &layout)
            };
        };
        let mut answer = ProverAnswer::Empty;
        for index in from..layout.longest.min(layout.tail.max(from) + 1) {
            if self.budget.is_spent() || self.nesting >= MOST_NESTED / 2 {
                return ProverAnswer::Unknown;
            }
            let item = self.sets.having(&ChildStep::Index(index), values);
            let Some(case) = self.case_with(case, item) else { continue };
            let rest = (count > 1).then_some(Demand { from: index + 1, count: count - 1, values });
            self.nesting += 1;
            let found = self.array_meeting(&case, &[rest.as_slice(), others].concat());
            self.nesting -= 1;
            match found {
                ProverAnswer::Example(_) => return found,
                ProverAnswer::Unknown => answer = found,
                ProverAnswer::Empty => {}
            }
        }
        answer
    }

    fn items(&mut self, case: &Case, layout: &ArrayLayout) -> ProverAnswer {
        let mut items: Vec<Sample> = Vec::new();
        while items.len() < layout.shortest && self.budget.spend(10) {
            let index = items.len();
            let answer = match layout.unique {
                Some(true) => {
                    self.distinct_item(case, layout, index, &mut items, &mut BTreeSet::new())
                }
                _ if index > layout.tail => ProverAnswer::Example(items[index - 1].clone()),
                _ => self.item_within_limits(case, layout, index, ANYTHING),
            };
            let ProverAnswer::Example(item) = answer else { return answer };
            items.push(item);
        }
        ProverAnswer::Example(SampleValue::Array(Rc::new(items)).into())
    }

    /// Finds an item in `values` for `index`. It prefers an item that counts towards none of the
    /// limits.
    fn item_within_limits(
        &mut self,
        case: &Case,
        layout: &ArrayLayout,
        index: usize,
        values: ValueSet,
    ) -> ProverAnswer {
        let uncounted = layout.limits.iter().map(|&(_, limited)| !limited);
        match self.item(case, index, &Vec::from_iter(uncounted.chain([values]))) {
            ProverAnswer::Example(item) => ProverAnswer::Example(item),
            _ => self.item(case, index, &[values]),
        }
    }

    /// Finds a value for `index` that no other item has. As in bipartite matching, it may take the
    /// value of an earlier item that can use another. If that fails too, the items in `asked` have
    /// too few possible values between them.
    fn distinct_item(
        &mut self,
        case: &Case,
        layout: &ArrayLayout,
        index: usize,
        items: &mut [Sample],
        asked: &mut BTreeSet<usize>,
    ) -> ProverAnswer {
        if !self.budget.spend(items.iter().map(|item| 8 + item.bytes.min(1 << 16)).sum()) {
            return ProverAnswer::Unknown;
        }
        let unused = !self.sets.listing(items);
        let mut answer = self.item_within_limits(case, layout, index, unused);
        // Items that all have the same rules gain nothing by swapping.
        if !answer.is_empty() || layout.tail == 0 {
            return answer;
        }
        for other in 0..items.len() {
            let wanted = self.sets.listing(&items[other..=other]);
            if self.item(case, index, &[wanted]).is_empty() || !asked.insert(other) {
                continue;
            }
            if asked.len() > MOST_SWAPS {
                return ProverAnswer::Unknown;
            }
            match self.distinct_item(case, layout, other, items, asked) {
                ProverAnswer::Example(instead) => {
                    return ProverAnswer::Example(std::mem::replace(&mut items[other], instead));
                }
                ProverAnswer::Unknown => answer = ProverAnswer::Unknown,
                ProverAnswer::Empty => {}
            }
        }
        answer
    }
}
