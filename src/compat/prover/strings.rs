//! Finds a string that satisfies a case. It tries familiar strings first, and then searches the
//! automata of the case's patterns.

use std::collections::BTreeSet;

use super::case::Case;
use super::formats::{FORMATS, Knowledge, knowledge};
use super::text_search::TextConstraints;
use super::{Prover, ProverAnswer};
use crate::compat::sets::{Sample, SetRule};

/// Candidates for `contentEncoding` and `contentMediaType`: the JSON text `1`, plain and in each
/// encoding.
const ENCODED: [&str; 5] = ["1", "MQ==", "GE======", "64======", "31"];
/// Characters that a format is likely to refuse.
const ODD_CHARACTERS: [char; 4] = [' ', '{', 'é', '('];

impl Prover {
    pub(super) fn string(&mut self, case: &Case) -> ProverAnswer {
        let rules = self.rules(case);
        let (mut patterns, mut excluded) = (Vec::new(), BTreeSet::new());
        let (mut formats, mut refused_formats, mut seeds) = (Vec::new(), Vec::new(), Vec::new());
        for (term, is_met) in &rules {
            match (&term.rule, *is_met) {
                (SetRule::Strings(list), true) => {
                    return self.one_of(case, list.iter().cloned().map(Sample::string));
                }
                (SetRule::Strings(list), false) => excluded.extend(list.iter().map(|it| &**it)),
                (SetRule::Pattern(regex), is_met) => patterns.push((&regex.pattern, is_met)),
                (SetRule::Format(format), true) => formats.extend(knowledge(*format)),
                (SetRule::Format(format), false) => refused_formats.push(format.name()),
                (SetRule::Content(_), true) => seeds.extend(ENCODED),
                _ => {}
            }
        }
        self.budget.spend(10 + 2 * excluded.len());
        let contradicts = |it: &&Knowledge| it.within.iter().any(|it| refused_formats.contains(it));
        let Some((shortest, longest)) = self.lengths(case) else { return ProverAnswer::Empty };
        let lengths = (shortest, formats.iter().map(|it| it.longest).fold(longest, usize::min));
        if lengths.0 > lengths.1 || formats.iter().any(contradicts) {
            return ProverAnswer::Empty;
        }

        seeds.extend(formats.iter().flat_map(|format| format.samples));
        let unlisted = format!("x{}", excluded.len());
        seeds.extend(["x", "", "y", &unlisted]);
        if !patterns.is_empty() {
            // zod exports its formats as patterns, whose shortest matches look nothing like real
            // values.
            seeds.extend(FORMATS.iter().flat_map(|format| format.samples));
        }
        if let Some(sample) = self.first_fitting(case, seeds.iter().map(|it| padded(it, lengths.0)))
        {
            return ProverAnswer::Example(sample);
        }

        let mut compile = |source: fn(&Knowledge) -> &'static str| {
            Vec::from_iter(formats.iter().map(|format| self.formats.pattern(source(format))))
        };
        let (outlines, usual) = (compile(|it| it.outline), compile(|it| it.usual));
        patterns.extend(outlines.iter().map(|outline| (&**outline, true)));
        let mut wanted = TextConstraints { patterns, excluded, lengths };
        let nearest = match self.search_text(&wanted, case) {
            Ok(answer) => return answer,
            Err(nearest) => nearest,
        };
        wanted.patterns.extend(usual.iter().map(|usual| (&**usual, true)));
        if !usual.is_empty()
            && let Ok(ProverAnswer::Example(sample)) = self.search_text(&wanted, case)
        {
            return ProverAnswer::Example(sample);
        }
        let stems = nearest.iter().map(String::as_str).chain(seeds.into_iter().take(4));
        let odd = stems
            .flat_map(|stem| ODD_CHARACTERS.map(|odd| padded(&format!("{stem}{odd}"), lengths.0)));
        self.first_fitting(case, odd).map_or(ProverAnswer::Unknown, ProverAnswer::Example)
    }

    pub(super) fn first_fitting(
        &mut self,
        case: &Case,
        texts: impl IntoIterator<Item = String>,
    ) -> Option<Sample> {
        for sample in texts.into_iter().map(Sample::string) {
            if !self.budget.spend(4 + sample.bytes / 8) {
                break;
            }
            if self.is_in_all(&sample, &case.rules) {
                return Some(sample);
            }
        }
        None
    }
}

/// Pads a text to `length` by repeating its last character, which a pattern is likelier to allow
/// than any other.
fn padded(text: &str, length: usize) -> String {
    let filler = text.chars().last().unwrap_or('x');
    text.to_owned() + &filler.to_string().repeat(length.saturating_sub(text.chars().count()))
}
