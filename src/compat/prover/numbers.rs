//! Finds a number for a case, among those that a message can hold.

use super::case::Case;
use super::divisors::Factors;
use super::{Prover, ProverAnswer};
use crate::compat::sets::{Sample, SampleValue, SetRule, Sort};

const MAX_SAFE: f64 = ((1_u64 << 53) - 1) as f64;
/// A number between `MAX_SAFE` and this would be written as an unsafe integer, which no message may
/// hold.
const HUGE: f64 = 1e21;
const WHOLE: [(f64, f64); 3] = [(-MAX_SAFE, MAX_SAFE), (HUGE, f64::MAX), (f64::MIN, -HUGE)];
const FRACTIONS: [(f64, f64); 1] = [(-MAX_SAFE / 2.0, MAX_SAFE / 2.0)];
/// Up to here, rounding moves a quotient by less than one.
const MOST_EXACT: f64 = 1e14;
/// How many candidates are tried, in addition to those needed to get past the numbers that a case
/// lists as excluded.
const TRIES: usize = 40;

impl Prover {
    pub(super) fn number(&mut self, case: &Case) -> ProverAnswer {
        let (mut divisors, mut non_divisors, mut tries) = (Vec::new(), Vec::new(), TRIES);
        for (term, is_met) in self.rules(case) {
            match (&term.rule, is_met) {
                (SetRule::Numbers(list), true) => {
                    let listed = list.iter().map(|bits| bits.number());
                    let sendable = listed.filter(|it| it.abs() <= MAX_SAFE || it.abs() >= HUGE);
                    return self.one_of(case, sendable.map(|it| SampleValue::Number(it).into()));
                }
                (SetRule::Numbers(list), false) => tries += 2 * list.len(),
                (SetRule::MultipleOf(by), true) => divisors.push(Factors::of(by.number())),
                (SetRule::MultipleOf(by), false) => non_divisors.push(Factors::of(by.number())),
                _ => {}
            }
        }
        self.budget.spend(10 * (1 + divisors.len()) * (1 + non_divisors.len()));
        let is_whole = case.sort == Sort::Whole;
        let all = divisors.iter().copied().chain(is_whole.then_some(Factors::ONE));
        let step = all.reduce(Factors::common_multiple);
        let (lowest, highest) = self.range(case);
        let mut answer = ProverAnswer::Empty;
        for &(from, to) in if is_whole { &WHOLE[..] } else { &FRACTIONS } {
            let is_huge = from >= HUGE || to <= -HUGE;
            let (from, to) = (from.max(lowest), to.min(highest));
            let always_divides = |by: &Factors| {
                let step = if is_huge { Some(huge_step(&divisors, *by)) } else { step };
                step.is_some_and(|step| by.divides(step))
            };
            let is_never_fraction = !is_whole && step.is_some_and(Factors::is_whole);
            if from > to || is_never_fraction || non_divisors.iter().any(always_divides) {
                continue;
            }
            let (candidates, are_all) = candidates(from, to, step, tries);
            for number in candidates {
                let sample = Sample::from(SampleValue::Number(number + 0.0));
                if !self.budget.spend(10) {
                    return ProverAnswer::Unknown;
                }
                let is_in_range = (from..=to).contains(&number) && sample.sort() == case.sort;
                if is_in_range && self.is_in_all(&sample, &case.rules) {
                    return ProverAnswer::Example(sample);
                }
            }
            if !are_all {
                answer = ProverAnswer::Unknown;
            }
        }
        answer
    }
}

/// Returns simple candidate numbers in and around a range. The flag says whether they include every
/// multiple of `step` in the range, so that failing them all is a proof.
fn candidates(
    from: f64,
    to: f64,
    step: Option<Factors>,
    tries: usize,
) -> (impl Iterator<Item = f64>, bool) {
    // The first and the last multiple, with a margin for rounding.
    let counts = move |step: Factors| {
        let size = step.times(1.0);
        ((from / size).floor() - 2.0, (to / size).ceil() + 2.0)
    };
    let steps =
        step.map_or_else(|| [0.5, 0.1, 0.01, 0.001].map(Factors::of).to_vec(), |it| vec![it]);
    let multiples = steps.into_iter().flat_map(move |step| {
        let (first, last) = counts(step);
        let start = first.max(1.0).min(last);
        let outwards =
            (0..tries).flat_map(move |far| [start + far as f64, start - 1.0 - far as f64]);
        // Among very large doubles, adding 1 to a count changes nothing. These extra candidates are
        // still multiples there.
        let nearest = if from > 0.0 { from } else { to };
        outwards.chain([1.0, 2.0, 3.0].map(|times| times * nearest)).map(move |it| step.times(it))
    });
    let doubles = std::iter::successors(Some(from), |number| Some(number.next_up())).take(tries);
    let has_all_multiples = step.is_some_and(|step| {
        let (first, last) = counts(step);
        let is_countable = last.max(-first) <= MOST_EXACT || step == Factors::ONE;
        is_countable && last - first < tries as f64 && step.is_exact() && from.max(-to) < HUGE
    });
    let are_all = has_all_multiples || doubles.clone().any(|number| number >= to);
    (multiples.chain([from.midpoint(to), to]).chain(doubles), are_all)
}

/// Returns a number that divides every candidate from `HUGE` up, for comparing with the divisor
/// `by`. A whole divisor is tested against the double, which at that size is a multiple of 2^17.
/// Any other divisor is tested against the decimal, whose 17 digits are followed by at least five
/// zeros.
fn huge_step(divisors: &[Factors], by: Factors) -> Factors {
    let alike = divisors.iter().copied().filter(|other| other.is_whole() == by.is_whole());
    alike.fold(Factors::of(if by.is_whole() { 131_072.0 } else { 1e5 }), Factors::common_multiple)
}
