//! Finds the shortest text that matches some patterns and not others, by reading all texts at once.
//! The patterns have finitely many states between them, so the search also proves that there is none.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::case::Case;
use super::{Answer, Prover};
use crate::schema::parts::{Pattern, Reader, Reading, distinct_characters};

/// For one search.
const MOST_STEPS: usize = 600_000;
/// So many texts may get past the patterns and then fail a rule that is not one.
const MOST_MISSES: usize = 12;

pub struct Wanted<'a> {
    /// Each with whether it must match.
    pub patterns: Vec<(&'a Pattern, bool)>,
    pub excluded: BTreeSet<&'a str>,
    pub lengths: (usize, usize),
}

/// All that matters of a text so far.
#[derive(PartialEq, Eq, Hash)]
struct State {
    readings: Vec<Reading>,
    /// The text, for as long as an excluded one begins with it.
    prefix: Option<String>,
}

struct Automaton<'a> {
    readers: Vec<Reader<'a>>,
    excluded: &'a BTreeSet<&'a str>,
    characters: Vec<char>,
    numbers: HashMap<Rc<State>, usize>,
    states: Vec<Rc<State>>,
    /// For each state that has been left: the states that follow, and a character that leads to each.
    moves: HashMap<usize, Vec<(usize, char)>>,
    steps: usize,
}

/// A text, as the one before it in the list and a character more.
struct Text {
    before: usize,
    last: char,
    length: usize,
    state: usize,
}

impl Prover {
    /// Without an answer, it returns the texts that came nearest.
    pub(super) fn search_text(
        &mut self,
        wanted: &Wanted,
        case: &Case,
    ) -> Result<Answer, Vec<String>> {
        let most_steps = MOST_STEPS.min(self.budget.left());
        let mut automaton = Automaton::new(wanted, most_steps);
        let (shortest, longest) = wanted.lengths;
        let mut texts = vec![Text { before: 0, last: ' ', length: 0, state: 0 }];
        let (mut seen, mut misses) = (HashSet::from([(0, 0)]), Vec::new());
        let mut at = 0;
        let answer = loop {
            let Some(&Text { length, state, .. }) = texts.get(at) else {
                break misses.is_empty().then_some(Answer::Empty);
            };
            if automaton.steps >= most_steps || misses.len() == MOST_MISSES {
                break None;
            }
            if length >= shortest && automaton.accepts(state) {
                let text = spelled(&texts, at);
                if let Some(sample) = self.first_fitting(case, [text.clone()]) {
                    break Some(Answer::Example(sample));
                }
                misses.push(text);
            }
            if length < longest {
                let Some(moves) = automaton.moves(state, most_steps) else { break None };
                for &(state, last) in moves {
                    // Once it is long enough, a longer text in the same state offers nothing new.
                    if seen.insert((state, shortest.min(length + 1))) {
                        texts.push(Text { before: at, last, length: length + 1, state });
                    }
                }
            }
            at += 1;
        };
        self.budget.spend(automaton.steps);
        answer.ok_or(misses)
    }
}

fn spelled(texts: &[Text], at: usize) -> String {
    let backwards = std::iter::successors(Some(&texts[at]), |text| Some(&texts[text.before]));
    let characters = Vec::from_iter(backwards.take(texts[at].length).map(|text| text.last));
    characters.into_iter().rev().collect()
}

impl<'a> Automaton<'a> {
    /// A pattern that has no reader is left out, which lets more texts through.
    fn new(wanted: &'a Wanted, most_steps: usize) -> Self {
        let (mut readers, mut steps) = (Vec::new(), 100);
        for &(pattern, must_match) in &wanted.patterns {
            let reader = (steps < most_steps).then(|| Reader::new(pattern, must_match)).flatten();
            steps += reader.as_ref().map_or(0, Reader::size);
            readers.extend(reader);
        }
        let named = BTreeSet::from_iter(wanted.excluded.iter().flat_map(|text| text.chars()));
        let characters = distinct_characters(&readers, named);
        let readings = readers.iter_mut().map(Reader::start).collect();
        let start = Rc::new(State { readings, prefix: Some(String::new()) });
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
        let State { readings, prefix } = &*self.states[state];
        self.steps += readings.iter().map(Reading::size).sum::<usize>();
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

    /// None if no text that goes on like this is wanted.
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
        let state = Rc::new(State { readings, prefix });
        let number = *self.numbers.entry(state.clone()).or_insert(self.states.len());
        if number == self.states.len() {
            self.states.push(state);
        }
        Some(number)
    }
}
