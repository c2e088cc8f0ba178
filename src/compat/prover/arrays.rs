//! Finds an array for a case, item by item. It gets no more items than it must have.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::case::Case;
use super::{Answer, MOST_NESTED, Prover};
use crate::compat::sets::{ANYTHING, Rule, Sample, Set, Shape, Step};

/// How many items may change their values, so that one more can differ from them all.
const MOST_SWAPS: usize = 16;

/// What a case says about an array as a whole.
#[derive(Default)]
struct Layout {
    shortest: usize,
    longest: usize,
    /// From this index on, the same rules hold for every item.
    tail: usize,
    demands: Vec<Demand>,
    /// Fewer than so many items are in each of these sets.
    limits: Vec<(usize, Set)>,
    /// Whether the items must all differ, or must not.
    unique: Option<bool>,
}

/// At least `count` items, from an index on, are among `values`.
#[derive(Clone, Copy)]
struct Demand {
    from: usize,
    count: usize,
    values: Set,
}

impl Prover {
    pub(super) fn array(&mut self, case: &Case) -> Answer {
        let Some(layout) = self.layout(case) else { return Answer::Empty };
        if self.miscounts(case, &layout) {
            return Answer::Empty;
        }
        let answer = self.meeting(case, &layout.demands);
        if layout.unique != Some(false) || answer.is_empty() {
            return answer;
        }
        // Only one pair of twins is tried, so a failure after this proves nothing.
        match self.twins(case, &layout).map(|twins| self.case_with(case, twins)) {
            Ok(Some(case)) => self
                .meeting(&case, &layout.demands)
                .example()
                .map_or(Answer::Unknown, Answer::Example),
            Ok(None) => Answer::Unknown,
            Err(why) => why,
        }
    }

    pub(super) fn tail(&mut self, case: &Case) -> usize {
        self.tentatively(|this| this.layout(case)).map_or(0, |layout| layout.tail)
    }

    /// None if no length is possible.
    fn layout(&mut self, case: &Case) -> Option<Layout> {
        let (shortest, longest) = self.lengths(case)?;
        let mut layout = Layout { shortest, longest, ..Layout::default() };
        for step in case.steps() {
            let Step::Index(index) = step else { continue };
            layout.tail = index + 1;
            if case.has(&step) {
                layout.shortest = layout.shortest.max(index + 1);
            }
        }
        for (term, is_met) in self.rules(case) {
            match (&term.rule, is_met) {
                (&Rule::Items(from), _) => {
                    layout.tail = layout.tail.max(from);
                    let demand = Demand { from, count: 1, values: !term.parts[0] };
                    layout.demands.extend((!is_met).then_some(demand));
                }
                (&Rule::Contains(count), true) => {
                    layout.demands.push(Demand { from: 0, count, values: term.parts[0] });
                }
                (&Rule::Contains(count), false) => layout.limits.push((count, term.parts[0])),
                (Rule::Unique, _) => layout.unique = Some(is_met),
                _ => {}
            }
        }
        // An array ends before the first item that cannot be.
        let last = layout.tail.min(layout.longest);
        let end = (0..=last).find(|&index| self.item(case, index, &[]).is_empty());
        layout.longest = layout.longest.min(end.unwrap_or(usize::MAX));
        (layout.shortest <= layout.longest).then_some(layout)
    }

    fn item(&mut self, case: &Case, index: usize, more: &[Set]) -> Answer {
        let child = self.child(case, &Step::Index(index));
        self.ask_inside(&[&child, more].concat())
    }

    /// True only if a demand cannot get its items, or a limit must be passed.
    fn miscounts(&mut self, case: &Case, layout: &Layout) -> bool {
        // How many of the items at these indexes may be in all of the sets.
        let mut possible = |from: usize, end: usize, sets: &[Set]| -> usize {
            let tail = layout.tail.min(end).max(from);
            let runs =
                (from..tail).map(|index| (index, 1)).chain([(tail, end.saturating_sub(tail))]);
            let open = runs.filter(|&(index, _)| !self.item(case, index, sets).is_empty());
            open.map(|(_, length)| length).sum()
        };
        let Layout { shortest, longest, demands, limits, .. } = layout;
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

    /// The arrays that have one certain value at two certain indexes.
    fn twins(&mut self, case: &Case, layout: &Layout) -> Result<Set, Answer> {
        let mut why = Answer::Empty;
        for second in 1..layout.longest.min(layout.tail + 2) {
            let also = self.child(case, &Step::Index(second));
            for first in 0..second {
                match self.item(case, first, &also) {
                    Answer::Example(sample) if self.budget.spend(sample.bytes) => {
                        let only = self.sets.listing(&[sample]);
                        let both =
                            [first, second].map(|at| self.sets.having(&Step::Index(at), only));
                        return Ok(self.sets.all(both));
                    }
                    Answer::Empty => {}
                    _ if self.budget.is_spent() => return Err(Answer::Unknown),
                    _ => why = Answer::Unknown,
                }
            }
        }
        Err(why)
    }

    /// Tries each index for the first item that is demanded. In the tail, one is as good as any.
    fn meeting(&mut self, case: &Case, demands: &[Demand]) -> Answer {
        let Some(layout) = self.layout(case) else { return Answer::Empty };
        let Some((&Demand { from, count, values }, others)) = demands.split_first() else {
            return if self.miscounts(case, &layout) {
                Answer::Empty
            } else {
                self.items(case, &layout)
            };
        };
        let mut answer = Answer::Empty;
        for index in from..layout.longest.min(layout.tail.max(from) + 1) {
            if self.budget.is_spent() || self.nesting >= MOST_NESTED / 2 {
                return Answer::Unknown;
            }
            let item = self.sets.having(&Step::Index(index), values);
            let Some(case) = self.case_with(case, item) else { continue };
            let rest = (count > 1).then_some(Demand { from: index + 1, count: count - 1, values });
            self.nesting += 1;
            let found = self.meeting(&case, &[rest.as_slice(), others].concat());
            self.nesting -= 1;
            match found {
                Answer::Example(_) => return found,
                Answer::Unknown => answer = found,
                Answer::Empty => {}
            }
        }
        answer
    }

    fn items(&mut self, case: &Case, layout: &Layout) -> Answer {
        let mut items: Vec<Sample> = Vec::new();
        while items.len() < layout.shortest && self.budget.spend(10) {
            let index = items.len();
            let answer = match layout.unique {
                Some(true) => {
                    self.distinct_item(case, layout, index, &mut items, &mut BTreeSet::new())
                }
                _ if index > layout.tail => Answer::Example(items[index - 1].clone()),
                _ => self.item_within_limits(case, layout, index, ANYTHING),
            };
            let Answer::Example(item) = answer else { return answer };
            items.push(item);
        }
        Answer::Example(Shape::Array(Rc::new(items)).into())
    }

    /// If it can, one that counts towards no limit.
    fn item_within_limits(
        &mut self,
        case: &Case,
        layout: &Layout,
        index: usize,
        values: Set,
    ) -> Answer {
        let uncounted = layout.limits.iter().map(|&(_, limited)| !limited);
        match self.item(case, index, &Vec::from_iter(uncounted.chain([values]))) {
            Answer::Example(item) => Answer::Example(item),
            _ => self.item(case, index, &[values]),
        }
    }

    /// A value for `index` that no other item has. It may take one from an item that can do with
    /// another. If none can, the items that were asked have too few values between them.
    fn distinct_item(
        &mut self,
        case: &Case,
        layout: &Layout,
        index: usize,
        items: &mut [Sample],
        asked: &mut BTreeSet<usize>,
    ) -> Answer {
        if !self.budget.spend(items.iter().map(|item| 8 + item.bytes.min(1 << 16)).sum()) {
            return Answer::Unknown;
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
                return Answer::Unknown;
            }
            match self.distinct_item(case, layout, other, items, asked) {
                Answer::Example(instead) => {
                    return Answer::Example(std::mem::replace(&mut items[other], instead));
                }
                Answer::Unknown => answer = Answer::Unknown,
                Answer::Empty => {}
            }
        }
        answer
    }
}
