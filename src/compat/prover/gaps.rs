//! Walks the sent set and the accepted set side by side, to find each path at which they differ.
//! This only explains a verdict. Safety is decided on the whole sets, so a mistake here cannot make
//! a change look safe.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use super::case::Case;
use super::search::{DeadEnds, Seen};
use super::{MIN_STEPS_OF_FAIR_TRY, Prover, ProverAnswer, Question, question_of};
use crate::compat::sets::{ChildStep, Sample, SetRule, Sort, ValueSet};
use crate::json::{MAX_DEPTH, escape_segment};

const MOST_GAPS: usize = 300;
const MOST_PLACES: usize = 1_000;
/// How many paths are listed for one change to a subschema that they all share.
const MOST_REPEATS: usize = 20;
/// Once the examples reach this size, a shared subschema is not explored again. Checking examples
/// takes most of the time.
const MOST_BYTES_TO_REPEAT: usize = 32 << 10;
/// How many branches of the sender's unions are explored at one path.
const MOST_BRANCHES: usize = 64;

/// A place where the sent values could not be shown to be accepted.
pub struct ProofGap {
    /// A JSON Pointer.
    pub path: String,
    /// A whole value that is likely to be sent, and refused at that place.
    pub example: Option<Sample>,
}

struct WalkPlace {
    sent: Question,
    accepted: ValueSet,
    holder: Option<Rc<WalkPlace>>,
    /// The step from the parent, `holder`, and an example of the parent that has a child at that
    /// step. None for the root, and for a union's branch, which has the same path as its parent.
    within: Option<(ChildStep, Option<Sample>)>,
}

struct Walk<'a> {
    prover: &'a mut Prover,
    /// Shallow places come first, since they make the plainest examples.
    pending: VecDeque<Rc<WalkPlace>>,
    places: usize,
    repeats: HashMap<(Question, ValueSet, Option<ChildStep>), usize>,
    visited: BTreeSet<(Question, ValueSet)>,
    gaps: Vec<ProofGap>,
}

impl Prover {
    /// Lists the gaps between sets whose inclusion could not be proved. It always returns at least
    /// one.
    pub fn gaps(&mut self, sent: &[ValueSet], accepted: ValueSet) -> Vec<ProofGap> {
        let root = WalkPlace { sent: question_of(sent), accepted, holder: None, within: None };
        let mut deepest = Rc::new(root);
        self.with_half_the_budget(|prover| {
            let (pending, repeats) = (VecDeque::from([deepest.clone()]), HashMap::new());
            let mut walk = Walk {
                prover,
                pending,
                places: 0,
                repeats,
                visited: BTreeSet::new(),
                gaps: Vec::new(),
            };
            while let Some(place) = walk.pending.pop_front() {
                // Withhold a quarter of the budget, so that a place with many rules leaves some for
                // the places inside it.
                let withheld = walk.prover.budget.limit_to(walk.prover.budget.left() / 4 * 3);
                walk.visit(&place);
                walk.prover.budget.add(withheld);
                deepest = place;
            }
            if walk.gaps.is_empty() { vec![deepest.gap(None)] } else { walk.gaps }
        })
    }
}

impl WalkPlace {
    fn and_holders(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |place| place.holder.as_deref())
    }

    fn gap(&self, mut example: Option<Sample>) -> ProofGap {
        let mut path = String::new();
        for (step, holder) in self.and_holders().filter_map(|place| place.within.as_ref()) {
            example = holder.as_ref().zip(example).and_then(|(it, value)| it.with(step, value));
            path = match step {
                ChildStep::Name(name) => format!("/{}{path}", escape_segment(name)),
                ChildStep::Index(index) => format!("/{index}{path}"),
            };
        }
        ProofGap { path, example }
    }
}

impl Walk<'_> {
    fn may_go_on(&self) -> bool {
        self.gaps.len() < MOST_GAPS && self.prover.budget.left() > MIN_STEPS_OF_FAIR_TRY
    }

    fn ask(&mut self, sets: &[ValueSet], more: &[ValueSet]) -> ProverAnswer {
        self.prover.ask(&[sets, more].concat())
    }

    fn visit(&mut self, place: &Rc<WalkPlace>) {
        if !self.may_go_on() {
            return;
        }
        let rules = self.rules_of(place.accepted);
        // A rule that is broken by several sorts of value needs only one example.
        let mut shown = BTreeSet::new();
        let scalars = SetRule::Sorts(!(Sort::Array.bit() | Sort::Object.bit()));
        let scalars = [&place.sent[..], &[self.prover.sets.add(scalars, &[])]].concat();
        let mut branches = vec![(scalars, None)];
        let is_new = self.visited.insert((place.sent.clone(), place.accepted));
        let examples = self.gaps.iter().filter_map(|gap| gap.example.as_ref());
        let looks_inside =
            is_new || examples.map(|it| it.bytes).sum::<usize>() < MOST_BYTES_TO_REPEAT;
        for sort in [Sort::Array, Sort::Object].into_iter().filter(|_| looks_inside) {
            branches
                .extend(self.branches(place, sort).into_iter().map(|(sent, it)| (sent, Some(it))));
        }
        for (sent, case) in branches {
            if self.ask(&sent, &[!place.accepted]).is_empty() {
                continue;
            }
            for &rule in &rules {
                if !self.may_go_on() {
                    return;
                }
                let is_met = |case: &Case| {
                    case.knows(rule) || self.prover.sets.settles(rule, case.sort) == Some(true)
                };
                if shown.contains(&rule) || case.as_ref().is_some_and(is_met) {
                    self.prover.budget.spend(2);
                    continue;
                }
                let answer = self.ask(&sent, &[!rule]);
                if answer.is_empty() {
                    continue;
                }
                let others = Vec::from_iter(rules.iter().copied().filter(|&other| other != rule));
                if case
                    .as_ref()
                    .is_some_and(|case| self.go_inside(place, (&sent, case), rule, &others))
                {
                    continue;
                }
                let example = self.with_one_fault(&sent, !rule, &others).or(answer.example());
                shown.extend(example.is_some().then_some(rule));
                self.add(place, example);
            }
        }
    }

    fn add(&mut self, place: &WalkPlace, example: Option<Sample>) {
        let gap = place.gap(example);
        self.prover.budget.spend(gap.example.as_ref().map_or(0, |it| it.bytes / 64));
        self.gaps.push(gap);
    }

    /// The sets of which `set` is the intersection.
    fn rules_of(&mut self, set: ValueSet) -> Vec<ValueSet> {
        let (mut rules, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![set]);
        while let Some(set) = pending.pop() {
            self.prover.budget.spend(3);
            let term = self.prover.sets.term(set);
            match term.needs_all(set) {
                _ if !seen.insert(set) => {}
                Some(true) => pending.extend(term.operands(set).rev()),
                _ => rules.push(set),
            }
        }
        rules
    }

    /// Splits the sent values of one sort into the branches of the unions in the sender's schema.
    fn branches(&mut self, place: &WalkPlace, sort: Sort) -> Vec<(Vec<ValueSet>, Case)> {
        let sent = [&place.sent[..], &[self.prover.sets.of_sort(sort)]].concat();
        let (mut branches, mut pending) = (Vec::new(), vec![sent]);
        while let Some(sent) = pending.pop() {
            if branches.len() == MOST_BRANCHES || !self.may_go_on() {
                break;
            }
            let is_accepted = self.ask(&sent, &[!place.accepted]).is_empty();
            let Some(mut case) = self.prover.case(sort, &sent).filter(|_| !is_accepted) else {
                continue;
            };
            if !self.prover.tentatively(|prover| prover.narrow(&mut case, &mut DeadEnds::new())) {
                continue;
            }
            let is_spelled_out = |set: ValueSet| self.prover.sets.term(set).rule == SetRule::Union;
            match case.choices.iter().find(|choice| is_spelled_out(choice.set)) {
                Some(choice) => {
                    pending
                        .extend(choice.options.iter().rev().map(|&it| [&sent[..], &[it]].concat()));
                }
                None => branches.push((sent, case)),
            }
        }
        branches
    }

    /// Queues the nested places at which `rule` may be broken. Returns whether there are any, in
    /// which case no gap is reported at this place.
    fn go_inside(
        &mut self,
        place: &Rc<WalkPlace>,
        (sent, case): (&[ValueSet], &Case),
        rule: ValueSet,
        others: &[ValueSet],
    ) -> bool {
        let term = self.prover.sets.term(rule);
        let (steps, accepted) = match (&term.rule, &term.parts[..]) {
            _ if rule.is_complement() => return false,
            (SetRule::Union, branches) => {
                let mut near =
                    branches.iter().filter(|&&it| !self.is_unrelated_branch(sent, case, it));
                let (Some(&branch), None) = (near.next(), near.next()) else { return false };
                let holder = Some(place.clone());
                return self.enter(WalkPlace {
                    sent: question_of(sent),
                    accepted: branch,
                    holder,
                    within: None,
                });
            }
            (SetRule::Child(step), &[values]) => (vec![step.clone()], values),
            (SetRule::Members, &[names, values]) => {
                let mut steps = self.prover.steps_named(case, names);
                steps.extend(self.prover.tentatively(|it| it.new_name(case, names, !values)).ok());
                (steps, values)
            }
            (&SetRule::Items(from), &[values]) => {
                let last = self.prover.tail(case).max(from);
                ((from..=last).map(ChildStep::Index).collect(), values)
            }
            _ => return false,
        };
        let mut is_inside = false;
        for step in steps {
            let (child, broken) =
                (self.prover.child(case, &step), self.prover.sets.having(&step, !accepted));
            if !self.may_go_on() || self.ask(&child, &[!accepted]).is_empty() {
                continue;
            }
            let holder = match self.ask(sent, &[broken]) {
                ProverAnswer::Empty => continue,
                answer => self.with_one_fault(sent, broken, others).or(answer.example()),
            };
            let (within, holder) = (Some((step, holder)), Some(place.clone()));
            is_inside |=
                self.enter(WalkPlace { sent: question_of(&child), accepted, holder, within });
        }
        is_inside
    }

    /// Whether no sent value is in this branch of the receiver's union, so that the branch is not
    /// worth exploring.
    fn is_unrelated_branch(&mut self, sent: &[ValueSet], case: &Case, branch: ValueSet) -> bool {
        self.prover.tentatively(|prover| prover.rules_out(case, branch, &mut Seen::new()))
            || self.ask(sent, &[branch]).is_empty()
    }

    /// Finds an example that has `fault` and meets all the other rules. Such an example shows the
    /// fault best.
    fn with_one_fault(
        &mut self,
        sent: &[ValueSet],
        fault: ValueSet,
        others: &[ValueSet],
    ) -> Option<Sample> {
        self.ask(sent, &[others, &[fault]].concat()).example()
    }

    /// Queues a place to visit. Returns false if the walk has reached its limit on places or on
    /// depth.
    fn enter(&mut self, place: WalkPlace) -> bool {
        let is_same =
            |other: &WalkPlace| other.sent == place.sent && other.accepted == place.accepted;
        let step = place.within.as_ref().map(|(step, _)| step.clone());
        let repeats = self.repeats.entry((place.sent.clone(), place.accepted, step)).or_default();
        *repeats += 1;
        // The gaps of a recursive schema are reported once.
        if *repeats > MOST_REPEATS || place.and_holders().skip(1).any(is_same) {
            return true;
        }
        self.places += 1;
        let has_room = self.places <= MOST_PLACES && place.and_holders().count() < MAX_DEPTH;
        self.pending.extend(has_room.then(|| Rc::new(place)));
        has_room
    }
}
