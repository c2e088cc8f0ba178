//! Remembers verdicts. Without this, unions whose branches share a subschema would double the work
//! with each level of nesting, in the schema or in the message.

use super::{STEPS_BETWEEN_CHECKS, SchemaRun, cost};
use crate::hashed;
use crate::json::{TapeNode, TokenKind};
use crate::schema::program::{KindRoute, RouteCheck};

/// A verdict that took fewer steps than this is kept only until its subschema's next verdict. That
/// keeps a run's memory small in proportion to its work.
const MIN_STEPS_TO_KEEP: u64 = 500;

pub struct VerdictMemo {
    /// The latest verdict of each subschema.
    latest: Vec<Latest>,
    /// The verdicts that were costly enough to keep, by subschema and token.
    costly: hashed::Map<(u32, usize), bool>,
    /// The total steps behind the verdicts in `costly`. They do not count towards the cost of an
    /// enclosing verdict, because they will not be repeated.
    saved: u64,
}

#[derive(Clone, Copy, Default)]
struct Latest {
    /// A token and its verdict.
    verdict: Option<(usize, bool)>,
    has_costly: bool,
}

impl SchemaRun<'_> {
    /// Follows a route, unless the budget is spent or the verdict is known.
    #[inline(never)]
    pub(super) fn recall(&mut self, route: KindRoute, node: TapeNode) -> bool {
        if !self.may_go_on(node) || matches!(route.check, RouteCheck::Accept | RouteCheck::Refuse) {
            return route.check == RouteCheck::Accept;
        }
        if !route.is_shared && !self.remembers_all {
            self.recall_from[0] = self.steps + STEPS_BETWEEN_CHECKS;
            return self.follow(route, node);
        }
        self.spend(cost::ROUTE);
        let (id, token) = (route.target as usize, node.index());
        let latest = self.memo().latest[id];
        if let Some((_, verdict)) = latest.verdict.filter(|&(known, _)| known == token) {
            return verdict;
        }
        let is_container = node.kind() >= TokenKind::Array;
        if latest.has_costly && is_container {
            self.spend(cost::MEMO_ENTRY);
            if let Some(&verdict) = self.memo().costly.get(&(route.target, token)) {
                return verdict;
            }
        }
        let before = self.steps - self.memo().saved;
        let verdict = self.follow(route, node);
        let unsaved = self.steps - self.memo().saved - before;
        if is_container && unsaved > MIN_STEPS_TO_KEEP {
            self.memo().saved += unsaved;
            self.keep(route, token, verdict);
        }
        self.memo().latest[id].verdict = Some((token, verdict));
        verdict
    }

    #[inline(never)]
    fn keep(&mut self, route: KindRoute, token: usize, verdict: bool) {
        self.spend(2 * cost::MEMO_ENTRY);
        let memo = self.memo();
        memo.costly.insert((route.target, token), verdict);
        memo.latest[route.target as usize].has_costly = true;
    }

    #[inline(always)]
    fn memo(&mut self) -> &mut VerdictMemo {
        let subschemas = self.program.len();
        self.memo.get_or_insert_with(|| VerdictMemo::new(subschemas))
    }
}

impl VerdictMemo {
    #[cold]
    fn new(subschemas: usize) -> Box<Self> {
        Box::new(Self {
            latest: vec![Latest::default(); subschemas],
            costly: hashed::Map::default(),
            saved: 0,
        })
    }
}
