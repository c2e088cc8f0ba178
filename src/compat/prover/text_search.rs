//! Finds the shortest text that matches some patterns and not others, by a breadth-first search of
//! the patterns' product automaton. That automaton is finite, so the search can also prove that
//! there is no such text.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::case::Case;
use super::{Prover, ProverAnswer};
use crate::schema::parts::{Pattern, PatternReader, ReaderState, distinct_characters};

/// The most steps that one search may take.
const MOST_STEPS: usize = 600_000;
/// The search gives up after this many texts have satisfied the patterns but failed another rule,
/// such as a format.
const MOST_MISSES: usize = 12;

pub struct TextConstraints<'a> {
    /// Each pattern, with true if the text must match it and false if it must not.
    pub patterns: Vec<(&'a Pattern, bool)>,
    pub excluded: BTreeSet<&'a str>,
    pub lengths: (usize, usize),
}

/// A state of the product automaton: everything that matters about the text read so far.
#[derive(PartialEq, Eq, Hash)]
struct ProductState {
    readings: Vec<ReaderState>,
    /// The text read so far, kept only while some excluded string begins with it.
    prefix: Option<String>,
}

struct ProductAutomaton<'a> {
    readers: Vec<PatternReader<'a>>,
    excluded: &'a BTreeSet<&'a str>,
    characters: Vec<char>,
    numbers: HashMap<Rc<ProductState>, usize>,
    states: Vec<Rc<ProductState>>,
    /// For each state that has been expanded, its successors and a character that leads to each.
    moves: HashMap<usize, Vec<(usize, char)>>,
    steps: usize,
}

/// A candidate text, stored as the index of its prefix in the list and one more character.
struct CandidateText {
    before: usize,
    last: char,
    length: usize,
    state: usize,
}

impl Prover {
    /// Searches for a text that satisfies `wanted` and the case. If the search is inconclusive, the
    /// error holds the texts that satisfied the patterns but failed another rule.
    pub(super) fn search_text(
        &mut self,
        wanted: &TextConstraints,
        case: &Case,
    ) -> Result<ProverAnswer, Vec<String>> {
        let most_steps = MOST_STEPS.min(self.budget.left());
        let mut automaton = ProductAutomaton::new(wanted, most_steps);
        let (shortest, longest) = wanted.lengths;
        let mut texts = vec![CandidateText { before: 0, last: ' ', length: 0, state: 0 }];
        let (mut seen, mut misses) = (HashSet::from([(0, 0)]), Vec::new());
        let mut at = 0;
        let answer = loop {
            let Some(&CandidateText { length, state, .. }) = texts.get(at) else {
                break misses.is_empty().then_some(ProverAnswer::Empty);
            };
            if automaton.steps >= most_steps || misses.len() == MOST_MISSES {
                break None;
            }
            if length >= shortest && automaton.accepts(state) {
                let text = spelled(&texts, at);
                if let Some(sample) = self.first_fitting(case, [text.clone()]) {
                    break Some(ProverAnswer::Example(sample));
                }
                misses.push(text);
            }
            if length < longest {
                let Some(moves) = automaton.moves(state, most_steps) else { break None };
                for &(state, last) in moves {
                    // Once a text has the minimum length, a longer text in the same state offers
                    // nothing new.
                    if seen.insert((state, shortest.min(length + 1))) {
                        texts.push(CandidateText { before: at, last, length: length + 1, state });
                    }
                }
            }
            at += 1;
        };
        self.budget.spend(automaton.steps);
        answer.ok_or(misses)
    }
}

fn spelled(texts: &[CandidateText], at: usize) -> String {
    let backwards = std::iter::successors(Some(&texts[at]), |text| Some(&texts[text.before]));
    let characters = Vec::from_iter(backwards.take(texts[at].length).map(|text| text.last));
    characters.into_iter().rev().collect()
}

impl<'a> ProductAutomaton<'a> {
    /// A pattern that has no reader is ignored. That only lets more texts through, so a proof of
    /// emptiness stays sound.
    fn new(wanted: &'a TextConstraints, most_steps: usize) -> Self {
        let (mut readers, mut steps) = (Vec::new(), 100);
        for &(pattern, must_match) in &wanted.patterns {
            let reader =
                (steps < most_steps).then(|| PatternReader::new(pattern, must_match)).flatten();
            steps += reader.as_ref().map_or(0, PatternReader::size);
            readers.extend(reader);
        }
        let named = BTreeSet::from_iter(wanted.excluded.iter().flat_map(|text| text.chars()));
        let characters = distinct_characters(&readers, named);
        let readings = readers.iter_mut().map(PatternReader::start).collect();
        let start = Rc::new(ProductState { readings, prefix: Some(String::new()) });
        Self {
            readers,
            excluded: &wanted.excluded,
            characters,
            numbers: HashMap::from([(start.clone(), 0)]),
            states: vec![start],
            moves: HashMap::new(),
            steps,
        }
    }

    fn accepts(&mut self, state: usize) -> bool {
        let ProductState { readings, prefix } = &*self.states[state];
        self.steps += readings.iter().map(ReaderState::size).sum::<usize>();
        prefix.as_deref().is_none_or(|text| !self.excluded.contains(text))
            && self.readers.iter_mut().zip(readings).all(|(reader, it)| reader.may_end(it))
    }

    fn moves(&mut self, from: usize, most_steps: usize) -> Option<&[(usize, char)]> {
        if !self.moves.contains_key(&from) {
            let (mut moves, mut reached) = (Vec::new(), BTreeSet::new());
            for at in 0..self.characters.len() {
                let character = self.characters[at];
                let next = self.next(from, character).filter(|&next| reached.insert(next));
                moves.extend(next.map(|next| (next, character)));
                if self.steps >= most_steps {
                    return None;
                }
            }
            self.moves.insert(from, moves);
        }
        self.steps += 2 + 2 * self.moves[&from].len();
        Some(&self.moves[&from])
    }

    /// Returns the state after `character`, or None if no text with this prefix can be wanted.
    fn next(&mut self, from: usize, character: char) -> Option<usize> {
        let from = self.states[from].clone();
        let mut readings = Vec::new();
        for (reader, reading) in self.readers.iter_mut().zip(&from.readings) {
            readings.push(reader.read(reading, character, &mut self.steps)?);
        }
        let prefix = from.prefix.as_ref().map(|text| format!("{text}{character}")).filter(|text| {
            self.steps += 4 + text.len() / 16;
            self.excluded.range(text.as_str()..).next().is_some_and(|it| it.starts_with(text))
        });
        self.steps += 6;
        let state = Rc::new(ProductState { readings, prefix });
        let number = *self.numbers.entry(state.clone()).or_insert(self.states.len());
        if number == self.states.len() {
            self.states.push(state);
        }
        Some(number)
    }
}
