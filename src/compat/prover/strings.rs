//! Finds a string for a case: a familiar one if that will do, or else by a search of its patterns.

use std::collections::BTreeSet;

use super::case::Case;
use super::formats::{FORMATS, Knowledge, knowledge};
use super::text_search::Wanted;
use super::{Answer, Prover};
use crate::compat::sets::{Rule, Sample};

/// For `contentEncoding` and `contentMediaType`.
const ENCODED: [&str; 5] = ["1", "MQ==", "GE======", "64======", "31"];
/// What a format is likely to refuse.
const ODD: [char; 4] = [' ', '{', 'é', '('];

impl Prover {
    pub(super) fn string(&mut self, case: &Case) -> Answer {
        let rules = self.rules(case);
        let (mut patterns, mut excluded) = (Vec::new(), BTreeSet::new());
        let (mut formats, mut refused_formats, mut seeds) = (Vec::new(), Vec::new(), Vec::new());
        for (term, is_met) in &rules {
            match (&term.rule, *is_met) {
                (Rule::Strings(list), true) => {
                    return self.one_of(case, list.iter().cloned().map(Sample::string));
                }
                (Rule::Strings(list), false) => excluded.extend(list.iter().map(|it| &**it)),
                (Rule::Pattern(regex), is_met) => patterns.push((&regex.pattern, is_met)),
                (Rule::Format(format), true) => formats.extend(knowledge(*format)),
                (Rule::Format(format), false) => refused_formats.push(format.name()),
                (Rule::Content(_), true) => seeds.extend(ENCODED),
                _ => {}
            }
        }
        self.budget.spend(10 + 2 * excluded.len());
        let contradicts = |it: &&Knowledge| it.within.iter().any(|it| refused_formats.contains(it));
        let Some((shortest, longest)) = self.lengths(case) else { return Answer::Empty };
        let lengths = (shortest, formats.iter().map(|it| it.longest).fold(longest, usize::min));
        if lengths.0 > lengths.1 || formats.iter().any(contradicts) {
            return Answer::Empty;
        }

        seeds.extend(formats.iter().flat_map(|format| format.samples));
        let unlisted = format!("x{}", excluded.len());
        seeds.extend(["x", "", "y", &unlisted]);
        if !patterns.is_empty() {
            // zod exports its formats as patterns, whose shortest matches look nothing like real values.
            seeds.extend(FORMATS.iter().flat_map(|format| format.samples));
        }
        if let Some(sample) = self.first_fitting(case, seeds.iter().map(|it| padded(it, lengths.0)))
        {
            return Answer::Example(sample);
        }

        let mut compile = |source: fn(&Knowledge) -> &'static str| {
            Vec::from_iter(formats.iter().map(|format| self.formats.pattern(source(format))))
        };
        let (outlines, usual) = (compile(|it| it.outline), compile(|it| it.usual));
        patterns.extend(outlines.iter().map(|outline| (&**outline, true)));
        let mut wanted = Wanted { patterns, excluded, lengths };
        let nearest = match self.search_text(&wanted, case) {
            Ok(answer) => return answer,
            Err(nearest) => nearest,
        };
        wanted.patterns.extend(usual.iter().map(|usual| (&**usual, true)));
        if !usual.is_empty()
            && let Ok(Answer::Example(sample)) = self.search_text(&wanted, case)
        {
            return Answer::Example(sample);
        }
        let stems = nearest.iter().map(String::as_str).chain(seeds.into_iter().take(4));
        let odd = stems.flat_map(|stem| ODD.map(|odd| padded(&format!("{stem}{odd}"), lengths.0)));
        self.first_fitting(case, odd).map_or(Answer::Unknown, Answer::Example)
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

/// Repeats the last character, which a pattern is likelier to allow than any other.
fn padded(text: &str, length: usize) -> String {
    let filler = text.chars().last().unwrap_or('x');
    text.to_owned() + &filler.to_string().repeat(length.saturating_sub(text.chars().count()))
}
