//! Runs a program on a tape, for a verdict.
//!
//! Work is counted in steps of about two nanoseconds, and not in time, so that a verdict does not
//! depend on the machine or its load. A run that takes more steps than one pass over the message
//! needs is meeting values again, and starts to remember its verdicts. One that takes many more
//! gives up. Patterns are paid for from the same budget, of which they may have two thirds.

mod applicators;
mod array;
mod marks;
mod memo;
mod object;
mod unevaluated;

use super::lookup::Choices;
use super::native::Given;
use super::program::*;
use super::{Evaluator, MAX_NESTING};
use crate::json::{Kind, Node};
use crate::pattern::MatchBudget;
pub use marks::{Mark, Marks};
use memo::Memo;

const STEPS_PER_BYTE: u64 = 96;
/// A shorter message has the budget of one this long.
const MIN_BYTES: usize = 256 << 10;
/// Explaining a refusal gets what the verdict has left of the budget, but at least this.
const STEPS_PER_BYTE_TO_EXPLAIN: u64 = 24;
const STEPS_PER_BYTE_OF_ONE_PASS: u64 = 8;
const MIN_STEPS_OF_ONE_PASS: u64 = 4_000;

/// How often the budget is looked at, in steps.
const BETWEEN_CHECKS: u64 = 10_000;

/// What things cost, in steps. A member or an item that its gate decides costs one.
mod cost {
    pub const ROUTE: usize = 5;
    pub const GATE: usize = 2;
    pub const NESTING: usize = 4;
    pub const NAME: usize = 6;
    pub const PATTERN: usize = 3;
    pub const DIVISION: usize = 100;
    pub const SORTED_ITEM: usize = 20;
    pub const WRITTEN_BYTE: usize = 4;
    pub const ALLOCATION: usize = 25;
    pub const MEMO_ENTRY: usize = 25;
}

/// Why a run ended without a verdict, and at which token.
#[derive(Clone, Copy)]
pub struct GaveUp {
    pub on_pattern: bool,
    pub token: usize,
}

pub struct Run<'a> {
    pub program: &'a [Subschema],
    /// Once this is set, verdicts mean nothing.
    pub gave_up: Option<GaveUp>,
    /// Whether a schema library's object had an undeclared member, if only in a branch that failed.
    pub met_undeclared: bool,
    /// If this is set, no other string passes for a date or a big integer.
    pub given: Option<&'a [Given]>,
    evaluator: Evaluator<'a>,
    steps: u64,
    /// Past so many steps, a subschema is run through `recall`: the first number is for one that can
    /// meet a value only once, and the second for a shared one.
    recall_from: [u64; 2],
    /// The part of the budget that is not in `matching`.
    allowance: u64,
    remembers_all: bool,
    nesting: usize,
    matching: MatchBudget,
    memo: Option<Box<Memo>>,
}

impl Gate {
    /// None if the token alone does not say.
    #[inline(always)]
    fn decides(&self, node: Node) -> Option<bool> {
        let kind = bit(node.kind());
        if self.open & kind != 0 {
            return Some(true);
        }
        if self.ranged & kind == 0 {
            return None;
        }
        let is_string = node.kind() == Kind::Ascii;
        let measure = if is_string { f64::from(node.token.data[1]) } else { node.number() };
        Some(self.range.0 <= measure && measure <= self.range.1)
    }
}

#[inline(always)]
fn budget(message: Node, steps_per_byte: u64) -> u64 {
    message.tape.len.max(MIN_BYTES) as u64 * steps_per_byte
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub fn new(evaluator: Evaluator<'a>, message: Node) -> Self {
        let bytes = message.tape.len;
        let matching = MatchBudget::for_message(bytes);
        Self {
            program: &evaluator.schema.program,
            gave_up: None,
            met_undeclared: false,
            given: None,
            evaluator,
            steps: 0,
            recall_from: [
                BETWEEN_CHECKS,
                MIN_STEPS_OF_ONE_PASS + bytes as u64 * STEPS_PER_BYTE_OF_ONE_PASS,
            ],
            allowance: budget(message, STEPS_PER_BYTE) - matching.steps,
            remembers_all: false,
            nesting: 0,
            matching,
            memo: None,
        }
    }

    /// A second run on a message, after one that left `steps_left`.
    pub fn again(evaluator: Evaluator<'a>, message: Node, steps_left: u64) -> Self {
        let mut run = Self::new(evaluator, message);
        // An explanation asks about a value once for each level above it, so all is worth keeping.
        let spent = run.steps_left() - steps_left;
        run.recall_from =
            [if spent > MIN_STEPS_OF_ONE_PASS { 0 } else { MIN_STEPS_OF_ONE_PASS }; 2];
        run.remembers_all = true;
        let steps = steps_left.max(budget(message, STEPS_PER_BYTE_TO_EXPLAIN));
        run.matching.steps = run.matching.steps.min(steps);
        run.allowance = steps - run.matching.steps;
        run
    }

    pub fn steps_left(&self) -> u64 {
        (self.allowance + self.matching.steps).saturating_sub(self.steps)
    }

    #[inline(never)]
    pub fn accepts(&mut self, id: Id, node: Node) -> bool {
        self.route(id, node)
    }

    /// `accepts`, for the loop over an object's members, where a call costs as much as most checks.
    #[inline(always)]
    fn route(&mut self, id: Id, node: Node) -> bool {
        let route = self.program[id].routes[node.kind() as usize];
        self.spend(cost::ROUTE);
        if self.steps > self.recall_from[usize::from(route.is_shared)] {
            return self.recall(route, node);
        }
        self.follow(route, node)
    }

    /// As `accepts`, but with no call if the gate decides. The caller pays the step for that.
    #[inline(always)]
    fn admits(&mut self, gate: &Gate, node: Node) -> bool {
        gate.decides(node).unwrap_or_else(|| self.accepts(gate.id, node))
    }

    #[inline(always)]
    fn follow(&mut self, route: Route, node: Node) -> bool {
        let schema = &self.program[route.target as usize];
        match (route.check, schema) {
            (Check::String, Subschema { string: Some(rules), .. }) => self.string(rules, node),
            (Check::List, Subschema { constant: Some(list), .. })
            | (Check::List, Subschema { choices: Some(list), .. }) => list.find(node).is_some(),
            (Check::Scalar, _) => self.scalar(schema, node),
            (Check::Object, Subschema { object: Some(rules), .. }) => self.object(rules, node),
            (Check::Array, Subschema { array: Some(rules), .. }) => self.array(rules, node),
            (Check::Everything, _) => self.everything(schema, node),
            (check, _) => check == Check::Accept,
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// Gives up if the budget is spent.
    pub fn may_go_on(&mut self, node: Node) -> bool {
        if self.steps_left() == 0 {
            self.give_up(node, false);
        }
        self.gave_up.is_none()
    }

    #[cold]
    fn give_up(&mut self, node: Node, on_pattern: bool) -> bool {
        self.gave_up.get_or_insert(GaveUp { on_pattern, token: node.index() });
        // Sends every later call to `recall`, which refuses at once.
        self.recall_from = [0; 2];
        false
    }

    /// Runs `inner` one level deeper, unless that could overflow the stack.
    #[inline(always)]
    fn nested(&mut self, node: Node, inner: impl FnOnce(&mut Self) -> bool) -> bool {
        let passes = self.descend(node) && inner(self);
        self.ascend();
        passes
    }

    #[inline(always)]
    pub fn descend(&mut self, node: Node) -> bool {
        self.nesting += 1;
        self.nesting <= MAX_NESTING || self.give_up(node, false)
    }

    #[inline(always)]
    pub fn ascend(&mut self) {
        self.nesting -= 1;
    }

    #[inline(never)]
    fn scalar(&mut self, schema: &Subschema, node: Node) -> bool {
        if !self.is_in_lists(schema, node) {
            return false;
        }
        if bit(node.kind()) & STRINGS != 0 {
            return schema.string.as_ref().is_none_or(|rules| self.string(rules, node));
        }
        bit(node.kind()) & NUMBERS == 0 || self.number(schema, node)
    }

    #[inline(never)]
    fn number(&mut self, schema: &Subschema, node: Node) -> bool {
        if let (Some(digits), Some(rules)) = (node.big_integer(), &schema.number) {
            self.spend(cost::DIVISION);
            return rules.bounds.iter().all(|(bound, limit)| bound.is_met(limit, node))
                && rules.divisor.as_ref().is_none_or(|divisor| divisor.divides_digits(digits));
        }
        let number = node.number();
        let is_doubtful = node.kind() == Kind::Decimal && schema.takes_only_whole_decimals();
        (!is_doubtful || schema.takes_for_integer(number))
            && schema.number.as_ref().is_none_or(|rules| {
                (rules.range.0..=rules.range.1).contains(&number)
                    && rules.divisor.as_ref().is_none_or(|divisor| {
                        let quickly = divisor.divides_quickly(number);
                        self.spend(if quickly.is_some() { cost::ROUTE } else { cost::DIVISION });
                        quickly.unwrap_or_else(|| divisor.divides(number))
                    })
            })
    }

    #[inline(always)]
    fn string(&mut self, rules: &StringRules, node: Node) -> bool {
        let (text, Span { min, max }) = (node.text(), rules.characters);
        // A character takes one to four bytes, which settles most bounds without counting.
        let is_surely_within = text.len() as u64 <= max && text.len().div_ceil(4) as u64 >= min;
        if !is_surely_within && !rules.characters.contains(self.characters(rules, node)) {
            return false;
        }
        if let Some(regex) = &rules.pattern
            && (!self.matches(regex, node) || rules.is_native && self.is_plain_string(node))
        {
            return false;
        }
        if let Some(format) = rules.format {
            self.spend(cost::PATTERN + format.steps(text));
            if !format.accepts(text) {
                return false;
            }
        }
        let Some(content) = &rules.content else { return true };
        self.spend(cost::ALLOCATION * (1 + text.len()));
        content.rule_broken_by(text).is_none()
    }

    #[inline(never)]
    fn is_plain_string(&self, string: Node) -> bool {
        self.given.is_some_and(|given| Given::at(given, string.offset()).is_none())
    }

    #[inline(never)]
    pub fn characters(&mut self, rules: &StringRules, string: Node) -> usize {
        let text = string.text();
        if string.kind() == Kind::Ascii {
            return text.len();
        }
        self.spend(text.len() / 8);
        let surrogate_pairs = || text.bytes().filter(|&byte| byte >= 0xF0).count();
        text.chars().count() + if rules.counts_utf16 { surrogate_pairs() } else { 0 }
    }

    #[inline(always)]
    pub fn matches(&mut self, regex: &Regex, string: Node) -> bool {
        // Matching has a budget of its own. This much brings a long string to the memo in time.
        self.spend(cost::PATTERN + string.text().len() / 8);
        let automaton = &self.evaluator.cache.automata[regex.slot];
        match regex.pattern.is_match(string.text(), automaton, &mut self.matching) {
            Ok(matches) => matches,
            Err(_) => self.give_up(string, true),
        }
    }

    #[inline(always)]
    fn is_in_lists(&mut self, schema: &Subschema, node: Node) -> bool {
        schema.constant.as_ref().is_none_or(|list| self.lists(list, node))
            && schema.choices.as_ref().is_none_or(|list| self.lists(list, node))
    }

    pub fn lists(&mut self, choices: &Choices, node: Node) -> bool {
        self.position_in(choices, node).is_some()
    }

    fn position_in(&mut self, choices: &Choices, node: Node) -> Option<usize> {
        self.spend(match choices.bytes_to_write(node) {
            None => cost::NAME,
            Some(bytes) => 2 * cost::ALLOCATION + cost::WRITTEN_BYTE * bytes,
        });
        choices.find(node)
    }

    #[inline(never)]
    fn everything(&mut self, schema: &'a Subschema, node: Node) -> bool {
        self.spend(cost::NESTING);
        self.own_rules(schema, node)
            && self.nested(node, |run| {
                for applicator in &schema.applicators {
                    if !run.applicator(schema, applicator, node) {
                        return false;
                    }
                }
                true
            })
    }

    /// All but the applicators, and the type, which the route has seen to.
    #[inline(never)]
    fn own_rules(&mut self, schema: &'a Subschema, node: Node) -> bool {
        if node.kind() < Kind::Array {
            return self.scalar(schema, node);
        }
        self.is_in_lists(schema, node)
            && match node.kind() {
                Kind::Array => schema.array.as_ref().is_none_or(|rules| self.array(rules, node)),
                _ => schema.object.as_ref().is_none_or(|rules| self.object(rules, node)),
            }
    }
}
