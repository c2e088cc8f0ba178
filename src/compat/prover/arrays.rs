//! Finds an array for a case, item by item. It gets no more items than it must have.

use std::rc::Rc;

use super::case::Case;
use super::{Answer, Prover};
use crate::compat::sets::{ANYTHING, Rule, Sample, Set, Shape, Step};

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
        let is_impossible = layout.demands.iter().any(|&it| self.is_unmet(case, &layout, it))
            || layout.limits.iter().any(|&(limit, values)| {
                let forced = self.count_items(case, &layout, 0..layout.shortest, &[!values], true);
                forced >= limit
            });
        if is_impossible {
            return Answer::Empty;
        }
        if layout.demands.is_empty() && layout.unique != Some(false) {
            return self.items(case, &layout);
        }
        let twins =
            if layout.unique == Some(false) { self.twins(case, &layout) } else { Ok(ANYTHING) };
        match twins {
            Ok(twins) => {
                self.with_demands_met(case, &layout, twins).map_or(Answer::Unknown, Answer::Example)
            }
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

    /// How many of these items are proved to be outside the sets, or else how many are not.
    fn count_items(
        &mut self,
        case: &Case,
        layout: &Layout,
        indexes: std::ops::Range<usize>,
        sets: &[Set],
        counts_outside: bool,
    ) -> usize {
        let tail = layout.tail.clamp(indexes.start, indexes.end.max(indexes.start));
        let weighted = (indexes.start..tail)
            .map(|index| (index, 1))
            .chain([(tail, indexes.end.saturating_sub(tail))]);
        let counted = weighted
            .filter(|&(index, _)| self.item(case, index, sets).is_empty() == counts_outside);
        counted.map(|(_, weight)| weight).sum()
    }

    fn is_unmet(&mut self, case: &Case, layout: &Layout, demand: Demand) -> bool {
        let mut possible =
            |sets: &[Set]| self.count_items(case, layout, demand.from..layout.longest, sets, false);
        possible(&[demand.values]) < demand.count
            || layout.limits.iter().any(|&(limit, limited)| {
                possible(&[demand.values, !limited]).saturating_add(limit - 1) < demand.count
            })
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

    /// Each demand takes the first items that suit it, so a failure here proves nothing.
    fn with_demands_met(&mut self, case: &Case, layout: &Layout, twins: Set) -> Option<Sample> {
        let mut case = self.case_with(case, twins)?;
        let mut tail = layout.tail + 2;
        for &Demand { from, mut count, values } in &layout.demands {
            tail = tail.saturating_add(count);
            for index in from..layout.longest.min(tail) {
                if count == 0 || self.budget.is_spent() {
                    break;
                }
                if let Answer::Example(_) = self.item(&case, index, &[values]) {
                    let item = self.sets.having(&Step::Index(index), values);
                    self.assume(&mut case, item).then_some(())?;
                    count -= 1;
                }
            }
        }
        let layout = self.layout(&case)?;
        self.items(&case, &layout).example()
    }

    fn items(&mut self, case: &Case, layout: &Layout) -> Answer {
        let unlimited = Vec::from_iter(layout.limits.iter().map(|&(_, limited)| !limited));
        let mut items: Vec<Sample> = Vec::new();
        while items.len() < layout.shortest && self.budget.spend(1) {
            let index = items.len();
            let mut unused = ANYTHING;
            if layout.unique == Some(true) {
                if !self.budget.spend(items.iter().map(|item| 8 + item.bytes.min(1 << 16)).sum()) {
                    break;
                }
                unused = !self.sets.listing(&items);
            } else if index > layout.tail {
                items.push(items[index - 1].clone());
                continue;
            }
            let answer = match self.item(case, index, &[&unlimited[..], &[unused]].concat()) {
                Answer::Example(item) => Answer::Example(item),
                _ => self.item(case, index, &[unused]),
            };
            match answer {
                Answer::Example(item) => items.push(item),
                // Where all items have the same rules, no other choice would have left more values.
                Answer::Empty if layout.tail == 0 => return Answer::Empty,
                _ => return Answer::Unknown,
            }
        }
        Answer::Example(Shape::Array(Rc::new(items)).into())
    }
}
