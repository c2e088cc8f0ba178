//! Runs a compiled schema on a tape, and says only whether the message passes.
//!
//! Work is counted in steps of about two nanoseconds, and not in time, so that a verdict does not
//! depend on the machine or its load.
//!
//! If a run takes more steps than one pass over the message would need, it must be checking some
//! values repeatedly. It then starts to remember its verdicts. If it uses up its whole budget, it
//! gives up. Pattern matching is charged to the same budget, and may use up to two thirds of it.

mod applicators;
mod array;
mod marks;
mod memo;
mod object;
mod unevaluated;

use super::lookup::Choices;
use super::native::GivenNative;
use super::program::*;
use super::{Evaluator, MAX_NESTING};
use crate::json::{TapeNode, TokenKind};
use crate::pattern::MatchBudget;
pub use marks::{Marks, ValueMark};
use memo::VerdictMemo;

const STEPS_PER_BYTE: u64 = 96;
/// A message shorter than this gets the budget of a message of this length.
const MIN_BYTES: usize = 256 << 10;
/// Explaining a refusal may use what the first run left of the budget, or this much if that is
/// more.
const STEPS_PER_BYTE_TO_EXPLAIN: u64 = 24;
const STEPS_PER_BYTE_OF_ONE_PASS: u64 = 8;
const MIN_STEPS_OF_ONE_PASS: u64 = 4_000;

/// How many steps may pass between two checks of the budget.
const STEPS_BETWEEN_CHECKS: u64 = 10_000;

/// The cost of each operation, in steps. A member or an item that its gate decides costs one step.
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

/// The state of one evaluation of a schema on a message.
pub struct SchemaRun<'a> {
    pub program: &'a [Subschema],
    /// Set when the run has given up. Any verdict after that is meaningless.
    pub gave_up: Option<GaveUp>,
    /// Whether a schema library's object had an undeclared member, even in a branch that failed.
    pub met_undeclared: bool,
    /// If this is set, only the listed strings count as dates or big integers.
    pub given: Option<&'a [GivenNative]>,
    evaluator: Evaluator<'a>,
    steps: u64,
    /// Once `steps` exceeds this threshold, subschemas run through `recall`, which checks the
    /// budget and remembers verdicts. The first threshold is for unshared subschemas, and the
    /// second for shared ones.
    recall_from: [u64; 2],
    /// The part of the budget that is not in `matching`.
    allowance: u64,
    remembers_all: bool,
    nesting: usize,
    matching: MatchBudget,
    memo: Option<Box<VerdictMemo>>,
}

impl TokenGate {
    /// Returns the verdict, or None if the token alone does not decide it.
    #[inline(always)]
    fn decides(&self, node: TapeNode) -> Option<bool> {
        let kind = bit(node.kind());
        if self.open & kind != 0 {
            return Some(true);
        }
        if self.ranged & kind == 0 {
            return None;
        }
        let is_string = node.kind() == TokenKind::Ascii;
        let measure = if is_string { f64::from(node.token.data[1]) } else { node.number() };
        Some(self.range.0 <= measure && measure <= self.range.1)
    }
}

#[inline(always)]
fn budget(message: TapeNode, steps_per_byte: u64) -> u64 {
    message.tape.len.max(MIN_BYTES) as u64 * steps_per_byte
}

impl<'a> SchemaRun<'a> {
    #[inline(always)]
    pub fn new(evaluator: Evaluator<'a>, message: TapeNode) -> Self {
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
                STEPS_BETWEEN_CHECKS,
                MIN_STEPS_OF_ONE_PASS + bytes as u64 * STEPS_PER_BYTE_OF_ONE_PASS,
            ],
            allowance: budget(message, STEPS_PER_BYTE) - matching.steps,
            remembers_all: false,
            nesting: 0,
            matching,
            memo: None,
        }
    }

    /// Starts the run that explains a refusal. `steps_left` is what the first run left of the
    /// budget.
    pub fn for_explanation(evaluator: Evaluator<'a>, message: TapeNode, steps_left: u64) -> Self {
        let mut run = Self::new(evaluator, message);
        // An explanation checks a value once for each level above it, so every verdict is worth
        // remembering.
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
    pub fn accepts(&mut self, id: Id, node: TapeNode) -> bool {
        self.route(id, node)
    }

    /// The inlined form of `accepts`. It is for the loop over an object's members, where a call
    /// costs as much as most checks.
    #[inline(always)]
    fn route(&mut self, id: Id, node: TapeNode) -> bool {
        let route = self.program[id].routes[node.kind() as usize];
        self.spend(cost::ROUTE);
        if self.steps > self.recall_from[usize::from(route.is_shared)] {
            return self.recall(route, node);
        }
        self.follow(route, node)
    }

    /// Like `accepts`, but makes no call if the gate decides. The caller must charge the step for
    /// the gate.
    #[inline(always)]
    fn admits(&mut self, gate: &TokenGate, node: TapeNode) -> bool {
        gate.decides(node).unwrap_or_else(|| self.accepts(gate.id, node))
    }

    #[inline(always)]
    fn follow(&mut self, route: KindRoute, node: TapeNode) -> bool {
        let schema = &self.program[route.target as usize];
        match (route.check, schema) {
            (RouteCheck::String, Subschema { string: Some(rules), .. }) => self.string(rules, node),
            (RouteCheck::List, Subschema { constant: Some(list), .. })
            | (RouteCheck::List, Subschema { choices: Some(list), .. }) => {
                list.find(node).is_some()
            }
            (RouteCheck::Scalar, _) => self.scalar(schema, node),
            (RouteCheck::Object, Subschema { object: Some(rules), .. }) => self.object(rules, node),
            (RouteCheck::Array, Subschema { array: Some(rules), .. }) => self.array(rules, node),
            (RouteCheck::Everything, _) => self.everything(schema, node),
            (check, _) => check == RouteCheck::Accept,
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// Returns whether the run may continue. If the budget is spent, gives up at `node`.
    pub fn may_go_on(&mut self, node: TapeNode) -> bool {
        if self.steps_left() == 0 {
            self.give_up(node, false);
        }
        self.gave_up.is_none()
    }

    #[cold]
    fn give_up(&mut self, node: TapeNode, on_pattern: bool) -> bool {
        self.gave_up.get_or_insert(GaveUp { on_pattern, token: node.index() });
        // Sends every later call to `recall`, which refuses at once.
        self.recall_from = [0; 2];
        false
    }

    /// Runs `inner` one level deeper, unless that could overflow the stack.
    #[inline(always)]
    fn nested(&mut self, node: TapeNode, inner: impl FnOnce(&mut Self) -> bool) -> bool {
        let passes = self.descend(node) && inner(self);
        self.ascend();
        passes
    }

    #[inline(always)]
    pub fn descend(&mut self, node: TapeNode) -> bool {
        self.nesting += 1;
        self.nesting <= MAX_NESTING || self.give_up(node, false)
    }

    #[inline(always)]
    pub fn ascend(&mut self) {
        self.nesting -= 1;
    }

    #[inline(never)]
    fn scalar(&mut self, schema: &Subschema, node: TapeNode) -> bool {
        if !self.is_in_lists(schema, node) {
            return false;
        }
        if bit(node.kind()) & STRINGS != 0 {
            return schema.string.as_ref().is_none_or(|rules| self.string(rules, node));
        }
        bit(node.kind()) & NUMBERS == 0 || self.number(schema, node)
    }

    #[inline(never)]
    fn number(&mut self, schema: &Subschema, node: TapeNode) -> bool {
        if let (Some(digits), Some(rules)) = (node.big_integer(), &schema.number) {
            self.spend(cost::DIVISION);
            return rules.bounds.iter().all(|(bound, limit)| bound.is_met(limit, node))
                && rules.divisor.as_ref().is_none_or(|divisor| divisor.divides_digits(digits));
        }
        let number = node.number();
        let is_doubtful = node.kind() == TokenKind::Decimal && schema.takes_only_whole_decimals();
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
    fn string(&mut self, rules: &StringRules, node: TapeNode) -> bool {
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
    fn is_plain_string(&self, string: TapeNode) -> bool {
        self.given.is_some_and(|given| GivenNative::at(given, string.offset()).is_none())
    }

    #[inline(never)]
    pub fn characters(&mut self, rules: &StringRules, string: TapeNode) -> usize {
        let text = string.text();
        if string.kind() == TokenKind::Ascii {
            return text.len();
        }
        self.spend(text.len() / 8);
        let surrogate_pairs = || text.bytes().filter(|&byte| byte >= 0xF0).count();
        text.chars().count() + if rules.counts_utf16 { surrogate_pairs() } else { 0 }
    }

    #[inline(always)]
    pub fn matches(&mut self, regex: &Regex, string: TapeNode) -> bool {
        // Matching is charged to `self.matching`. This extra charge makes repeated matches of a
        // long string reach the threshold at which verdicts are remembered.
        self.spend(cost::PATTERN + string.text().len() / 8);
        let automaton = &self.evaluator.cache.automata[regex.slot];
        match regex.pattern.is_match(string.text(), automaton, &mut self.matching) {
            Ok(matches) => matches,
            Err(_) => self.give_up(string, true),
        }
    }

    #[inline(always)]
    fn is_in_lists(&mut self, schema: &Subschema, node: TapeNode) -> bool {
        schema.constant.as_ref().is_none_or(|list| self.is_listed_in(list, node))
            && schema.choices.as_ref().is_none_or(|list| self.is_listed_in(list, node))
    }

    pub fn is_listed_in(&mut self, choices: &Choices, node: TapeNode) -> bool {
        self.position_in(choices, node).is_some()
    }

    fn position_in(&mut self, choices: &Choices, node: TapeNode) -> Option<usize> {
        self.spend(match choices.bytes_to_write(node) {
            None => cost::NAME,
            Some(bytes) => 2 * cost::ALLOCATION + cost::WRITTEN_BYTE * bytes,
        });
        choices.find(node)
    }

    #[inline(never)]
    fn everything(&mut self, schema: &'a Subschema, node: TapeNode) -> bool {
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

    /// Checks every keyword except the applicators and `type`. The route has already checked the
    /// type.
    #[inline(never)]
    fn own_rules(&mut self, schema: &'a Subschema, node: TapeNode) -> bool {
        if node.kind() < TokenKind::Array {
            return self.scalar(schema, node);
        }
        self.is_in_lists(schema, node)
            && match node.kind() {
                TokenKind::Array => {
                    schema.array.as_ref().is_none_or(|rules| self.array(rules, node))
                }
                _ => schema.object.as_ref().is_none_or(|rules| self.object(rules, node)),
            }
    }
}
