//! Runs a pattern's automaton over a text, in linear time.
//!
//! A look-around is answered by a *probe*: a scan of its body from the current position. That is
//! cheap if the look-around is reached once, but probes from every position would take quadratic
//! time. So once the probes have read the text a few times over, a *sweep* answers for all
//! positions in one pass from the other end (Barrière and Pit-Claudel, "Linear Matching of
//! JavaScript Regular Expressions", 2024).

use super::dfa::{Dfa, Move};
use super::memo::{self, ShortTextMemo};
use super::nfa::NfaEntry;
use super::tree::{Assertion, AssertionId, Direction, Look, Tree};
use super::{BudgetSpent, MatchBudget};

const SEARCH_STEPS: usize = 10;
const SCAN_STEPS: usize = 8;
const QUESTION_STEPS: usize = 14;
/// The cost of a byte in a scan that cannot use `Dfa::run`. In other scans a byte costs one step.
const SLOW_BYTE_STEPS: usize = 4;
const LEARNED_BYTE_STEPS: usize = 5;
/// A message starts to fill a metered memo only after this many texts. Fewer would not repay the
/// cost.
const TEXTS_BEFORE_METERED_MEMO: usize = 300;

pub struct Automaton {
    dfa: Dfa,
    /// The pattern's leading look-aheads, and then the rest of it.
    conditions: Vec<Conjunct>,
    /// Whether a scan can meet an assertion other than `^` and `$`.
    asks: bool,
}

/// A part of the pattern that must match, or must not match if it is negated.
struct Conjunct {
    entry: NfaEntry,
    negated: bool,
    /// The memo for texts whose worst case was prepaid. It is kept from one message to the next.
    memo: ShortTextMemo,
    metered: MeteredMemo,
}

/// The memo for a message with more texts than can be prepaid, such as a long list. It starts empty
/// for each message, and the message pays to fill it.
#[derive(Default)]
struct MeteredMemo {
    memo: ShortTextMemo,
    message: u64,
    texts: usize,
}

impl Automaton {
    pub fn new(tree: &Tree) -> Self {
        let leading =
            tree.leading_look_aheads().map(|(id, negated)| (NfaEntry::Probe(id), negated));
        let condition = |(entry, negated)| {
            let (memo, metered) = Default::default();
            Conjunct { entry, negated, memo, metered }
        };
        let conditions: Vec<_> = leading.chain([(NfaEntry::Root, false)]).map(condition).collect();
        Self { dfa: Dfa::new(tree), asks: tree.assertions.len() > conditions.len() + 1, conditions }
    }

    #[inline]
    pub fn is_match(
        &mut self,
        tree: &Tree,
        text: &str,
        budget: &mut MatchBudget,
    ) -> Result<bool, BudgetSpent> {
        let (dfa, bytes) = (&mut self.dfa, text.as_bytes());
        let fits_memo = !self.asks && text.len() <= memo::MAX_BYTES;
        for condition in &mut self.conditions {
            let is_prepaid = fits_memo && budget.prepay((text.len() as u64 + 2) * dfa.worst_steps);
            let known = if is_prepaid { condition.memo.recall(dfa, bytes) } else { None };
            let verdict = match known {
                Some(verdict) => budget.spend(recall_steps(text)).map(|()| verdict),
                None if fits_memo && text.is_ascii() => {
                    condition.learn(tree, dfa, text, is_prepaid, budget)
                }
                None => search(tree, dfa, condition.entry, text, budget),
            };
            if verdict? == condition.negated {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn recall_steps(text: &str) -> usize {
    SCAN_STEPS + text.len() / 2
}

impl Conjunct {
    /// Matches a short ASCII text for which `self.memo` gave no verdict.
    #[inline(never)]
    fn learn(
        &mut self,
        tree: &Tree,
        dfa: &mut Dfa,
        text: &str,
        is_prepaid: bool,
        budget: &mut MatchBudget,
    ) -> Result<bool, BudgetSpent> {
        let (metered, bytes) = (&mut self.metered, text.as_bytes());
        dfa.begin(budget);
        // Charge what a hit in the memo costs, so that the cost does not depend on whether an
        // earlier message had this text.
        budget.spend(recall_steps(text))?;
        if is_prepaid {
            return self.memo.learn(tree, dfa, self.entry, bytes, None);
        }
        if metered.message != budget.message {
            *metered = MeteredMemo { message: budget.message, ..MeteredMemo::default() };
        }
        metered.texts += 1;
        if metered.texts <= TEXTS_BEFORE_METERED_MEMO {
            return search(tree, dfa, self.entry, text, budget);
        }
        metered.memo.recall(dfa, bytes).map(Ok).unwrap_or_else(|| {
            budget.spend(SEARCH_STEPS + LEARNED_BYTE_STEPS * text.len())?;
            metered.memo.learn(tree, dfa, self.entry, bytes, Some(budget))
        })
    }
}

#[inline(never)]
fn search(
    tree: &Tree,
    dfa: &mut Dfa,
    entry: NfaEntry,
    text: &str,
    budget: &mut MatchBudget,
) -> Result<bool, BudgetSpent> {
    dfa.begin(budget);
    budget.spend(SEARCH_STEPS)?;
    let probe_bytes = tree.assertions.len().saturating_mul(text.len() + SCAN_STEPS);
    let mut search = Search { tree, dfa, text, budget, probe_bytes, swept: Vec::new() };
    Ok(search.scan(entry, Direction::Forward, 0, None)?.0)
}

struct Search<'a> {
    tree: &'a Tree,
    dfa: &'a mut Dfa,
    text: &'a str,
    budget: &'a mut MatchBudget,
    /// How many more bytes probes may read before sweeps take over.
    probe_bytes: usize,
    /// For each look-around that has been swept, whether its body matches at each offset.
    swept: Vec<Vec<bool>>,
}

impl Search<'_> {
    /// Without `ends`, reads up to the first match. With `ends`, reads on and marks every offset at
    /// which a match ends. Returns whether it stopped at a match, and how many bytes it read.
    fn scan(
        &mut self,
        entry: NfaEntry,
        direction: Direction,
        from: usize,
        mut ends: Option<&mut [bool]>,
    ) -> Result<(bool, usize), BudgetSpent> {
        let (tree, text, is_forward) = (self.tree, self.text, direction == Direction::Forward);
        let ahead = if is_forward { text.len() - from } else { from };
        // In the worst case, each position takes one transition for its character and one for each
        // assertion other than `^` and `$`.
        let transitions = (ahead as u64 + 2) * (tree.assertions.len() as u64 - 1);
        let metered = !self.budget.prepay(transitions.saturating_mul(self.dfa.worst_steps));
        let runs = is_forward && ends.is_none();
        macro_rules! follow {
            ($step:expr) => {
                self.dfa.follow(tree, $step, direction, metered.then_some(&mut *self.budget))?
            };
        }

        let (mut at, mut is_finished) = (from, false);
        let mut state = follow!(Move::Enter(entry, ahead == text.len()));
        let is_match = loop {
            if runs && state.is_plain() {
                (state, at) = self.dfa.run(state, text.as_bytes(), at, metered);
            }
            if state.accepts() {
                let Some(ends) = &mut ends else { break true };
                ends[at] = true;
            }
            if state.asks() {
                let question = self.dfa.question(state);
                self.dfa.waiting.push(state);
                let answer = self.answer(question, at)?;
                let asking = self.dfa.waiting.pop().expect("it was just pushed");
                state = follow!(Move::Answer(asking, answer));
            } else if state.is_dead() || is_finished {
                break false;
            } else if let Some((character, beyond)) = direction.read(text, at) {
                if !character.is_ascii() {
                    self.budget.spend(self.dfa.lookup_steps)?;
                }
                (state, at) = (follow!(Move::Read(state, character)), beyond);
            } else {
                (state, is_finished) = (follow!(Move::Finish(state)), true);
            }
        };
        let read = at.abs_diff(from);
        self.budget.spend(SCAN_STEPS + read * if runs { 1 } else { SLOW_BYTE_STEPS })?;
        Ok((is_match, read))
    }

    fn answer(&mut self, id: AssertionId, at: usize) -> Result<bool, BudgetSpent> {
        self.budget.spend(QUESTION_STEPS)?;
        match &self.tree.assertions[id as usize] {
            Assertion::Edge(edge) => Ok(edge.holds(self.tree, self.text, at)),
            Assertion::Look(look) => Ok(self.body_matches(id, look, at)? != look.negated),
            Assertion::Start | Assertion::End => unreachable!("the automaton knows the edges"),
        }
    }

    fn body_matches(
        &mut self,
        id: AssertionId,
        look: &Look,
        at: usize,
    ) -> Result<bool, BudgetSpent> {
        if self.probe_bytes > 0 {
            let (is_match, read) = self.scan(NfaEntry::Probe(id), look.direction, at, None)?;
            self.probe_bytes = self.probe_bytes.saturating_sub(SCAN_STEPS + read);
            return Ok(is_match);
        }
        self.swept.resize(self.tree.assertions.len(), Vec::new());
        if self.swept[id as usize].is_empty() {
            let mut ends = vec![false; self.text.len() + 1];
            let far_end = if look.direction == Direction::Forward { self.text.len() } else { 0 };
            self.scan(NfaEntry::Sweep(id), look.direction.reversed(), far_end, Some(&mut ends))?;
            self.swept[id as usize] = ends;
        }
        Ok(self.swept[id as usize][at])
    }
}
