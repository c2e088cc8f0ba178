//! Remembers verdicts. Without that, unions whose branches share a part double the work with each
//! level, of the schema or of the message.

use super::{BETWEEN_CHECKS, Run, cost};
use crate::hashed;
use crate::json::{Kind, Node};
use crate::schema::program::{Check, Route};

/// A verdict that took fewer steps is kept only until its subschema's next. So the memory that a
/// run takes stays a small share of its work.
const WORTH_KEEPING: u64 = 500;

pub struct Memo {
    /// One for each subschema.
    latest: Vec<Latest>,
    /// By subschema and token.
    costly: hashed::Map<(u32, usize), bool>,
    /// The steps that went into those, and that will not be taken again.
    saved: u64,
}

#[derive(Clone, Copy, Default)]
struct Latest {
    /// A token and its verdict.
    verdict: Option<(usize, bool)>,
    has_costly: bool,
}

impl Run<'_> {
    /// Follows a route, unless the budget is spent or the verdict is known.
    #[inline(never)]
    pub(super) fn recall(&mut self, route: Route, node: Node) -> bool {
        if !self.may_go_on(node) || matches!(route.check, Check::Accept | Check::Refuse) {
            return route.check == Check::Accept;
        }
        if !route.is_shared && !self.remembers_all {
            self.recall_from[0] = self.steps + BETWEEN_CHECKS;
            return self.follow(route, node);
        }
        self.spend(cost::ROUTE);
        let (id, token) = (route.target as usize, node.index());
        let latest = self.memo().latest[id];
        if let Some((_, verdict)) = latest.verdict.filter(|&(known, _)| known == token) {
            return verdict;
        }
        let is_container = node.kind() >= Kind::Array;
        if latest.has_costly && is_container {
            self.spend(cost::MEMO_ENTRY);
            if let Some(&verdict) = self.memo().costly.get(&(route.target, token)) {
                return verdict;
            }
        }
        let before = self.steps - self.memo().saved;
        let verdict = self.follow(route, node);
        let unsaved = self.steps - self.memo().saved - before;
        if is_container && unsaved > WORTH_KEEPING {
            self.memo().saved += unsaved;
            self.keep(route, token, verdict);
        }
        self.memo().latest[id].verdict = Some((token, verdict));
        verdict
    }

    #[inline(never)]
    fn keep(&mut self, route: Route, token: usize, verdict: bool) {
        self.spend(2 * cost::MEMO_ENTRY);
        let memo = self.memo();
        memo.costly.insert((route.target, token), verdict);
        memo.latest[route.target as usize].has_costly = true;
    }

    #[inline(always)]
    fn memo(&mut self) -> &mut Memo {
        let subschemas = self.program.len();
        self.memo.get_or_insert_with(|| Memo::new(subschemas))
    }
}

impl Memo {
    #[cold]
    fn new(subschemas: usize) -> Box<Self> {
        Box::new(Self {
            latest: vec![Latest::default(); subschemas],
            costly: hashed::Map::default(),
            saved: 0,
        })
    }
}
