//! Finds a number for a case, among those that a message can hold.

use super::case::Case;
use super::{Answer, Prover};
use crate::compat::sets::{Rule, Sample, Shape, Sort};

const MAX_SAFE: f64 = ((1_u64 << 53) - 1) as f64;
/// Between `MAX_SAFE` and this, a number would be spelled as an integer that no message may hold.
const HUGE: f64 = 1e21;
const WHOLE: [(f64, f64); 3] = [(-MAX_SAFE, MAX_SAFE), (HUGE, f64::MAX), (f64::MIN, -HUGE)];
const FRACTIONS: [(f64, f64); 1] = [(-MAX_SAFE / 2.0, MAX_SAFE / 2.0)];
/// A double tells any two decimals of up to 15 digits apart.
const MOST_EXACT: f64 = 1e15;
/// Beside the numbers that a case excludes by name.
const TRIES: usize = 40;

impl Prover {
    pub(super) fn number(&mut self, case: &Case) -> Answer {
        let (mut divisors, mut non_divisors, mut tries) = (Vec::new(), Vec::new(), TRIES);
        for (term, is_met) in self.rules(case) {
            match (&term.rule, is_met) {
                (Rule::Numbers(list), true) => {
                    let listed = list.iter().map(|bits| bits.number());
                    let sendable = listed.filter(|it| it.abs() <= MAX_SAFE || it.abs() >= HUGE);
                    return self.one_of(case, sendable.map(|it| Shape::Number(it).into()));
                }
                (Rule::Numbers(list), false) => tries += 2 * list.len(),
                (Rule::MultipleOf(by), true) => divisors.extend(Ratio::of(by.number())),
                (Rule::MultipleOf(by), false) => non_divisors.extend(Ratio::of(by.number())),
                _ => {}
            }
        }
        let is_whole = case.sort == Sort::Whole;
        let step =
            common_multiple(is_whole.then_some(Ratio(1, 1)).into_iter().chain(divisors.clone()));
        let (lowest, highest) = self.range(case);
        let mut answer = Answer::Empty;
        for &(from, to) in if is_whole { &WHOLE[..] } else { &FRACTIONS } {
            let is_huge = from >= HUGE || to <= -HUGE;
            let (from, to) = (from.max(lowest), to.min(highest));
            let always_divides = |by: &Ratio| {
                let step = if is_huge { huge_step(&divisors, *by) } else { step };
                step.is_some_and(|step| by.divides(step))
            };
            let is_never_fraction = !is_whole && step.is_some_and(Ratio::is_whole);
            if from > to || is_never_fraction || non_divisors.iter().any(always_divides) {
                continue;
            }
            let (candidates, are_all) = candidates(from, to, step, tries);
            self.budget.spend(candidates.len() / 4);
            let in_range = candidates.into_iter().filter(|it| (from..=to).contains(it));
            let mut samples = in_range.map(|it| Sample::from(Shape::Number(it + 0.0)));
            match samples.find(|it| it.sort() == case.sort && self.is_in_all(it, &case.rules)) {
                Some(sample) => return Answer::Example(sample),
                None if are_all => {}
                None => answer = Answer::Unknown,
            }
        }
        answer
    }
}

/// The plainest numbers in a range, and whether they include every multiple of `step` in it.
fn candidates(from: f64, to: f64, step: Option<Ratio>, tries: usize) -> (Vec<f64>, bool) {
    let plain = [Ratio(1, 2), Ratio(1, 10), Ratio(1, 100), Ratio(1, 1000)];
    let mut found = Vec::new();
    for Ratio(top, bottom) in step.map_or(plain.to_vec(), |step| vec![step]) {
        let (top, bottom) = (top as f64, bottom as f64);
        // A margin on each side makes up for rounding.
        let (first, last) = ((from / top * bottom).floor() - 2.0, (to / top * bottom).ceil() + 2.0);
        let start = first.max(1.0).min(last);
        let outwards = (0..tries).flat_map(|far| [start + far as f64, start - 1.0 - far as f64]);
        found.extend(outwards.map(|times| times * top / bottom));
        let is_exact = from.abs().max(to.abs()) * bottom <= MOST_EXACT || top * bottom == 1.0;
        if step.is_some() && is_exact && last - first < tries as f64 && from.max(-to) < HUGE {
            return (found, true);
        }
        let nearest = if from > 0.0 { from } else { to };
        found.extend([1.0, 2.0, 3.0].map(|times| nearest * times * top));
    }
    found.extend([from.midpoint(to), to]);
    let doubles = std::iter::successors(Some(from), |number| Some(number.next_up()));
    found.extend(doubles.take(tries));
    let are_all = found.last().is_some_and(|&last| last >= to);
    (found, are_all)
}

/// What a huge number is a multiple of, as `by` sees it. A whole divisor goes by the double, which
/// is a multiple of 2^17, and any other by its 17 digits, which are followed by zeros.
fn huge_step(divisors: &[Ratio], by: Ratio) -> Option<Ratio> {
    let alike = divisors.iter().copied().filter(|other| other.is_whole() == by.is_whole());
    common_multiple(
        [Ratio(if by.is_whole() { 1 << 17 } else { 100_000 }, 1)].into_iter().chain(alike),
    )
}

/// The least one, of as many as fit. Leaving a divisor out can only lose a proof.
fn common_multiple(ratios: impl Iterator<Item = Ratio>) -> Option<Ratio> {
    ratios.reduce(|all, next| {
        let top = (all.0 / gcd(all.0, next.0)).checked_mul(next.0);
        top.map_or(all, |top| Ratio(top, gcd(all.1, next.1)))
    })
}

/// A divisor as it is written, in lowest terms.
#[derive(Clone, Copy)]
struct Ratio(u64, u64);

impl Ratio {
    fn of(number: f64) -> Option<Self> {
        let text = (number < MOST_EXACT).then(|| number.to_string())?;
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        let top: u64 = format!("{whole}{decimals}").parse().ok()?;
        let bottom = 10_u64.checked_pow(decimals.len() as u32)?;
        Some(Self(top / gcd(top, bottom), bottom / gcd(top, bottom)))
    }

    fn is_whole(self) -> bool {
        self.1 == 1
    }

    fn divides(self, other: Self) -> bool {
        other.0.is_multiple_of(self.0) && self.1.is_multiple_of(other.1)
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
