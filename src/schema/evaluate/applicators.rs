//! Keywords that apply other subschemas to the same value: unions, conditions and dependencies.

use super::{SchemaRun, cost};
use crate::json::{Key, TapeNode, TokenKind};
use crate::schema::program::*;

impl<'a> SchemaRun<'a> {
    #[inline(always)]
    pub(super) fn applicator(
        &mut self,
        schema: &'a Subschema,
        applicator: &'a Applicator,
        node: TapeNode,
    ) -> bool {
        self.spend(cost::GATE);
        match *applicator {
            Applicator::Also(id) => self.admits(&self.program[id].gate, node),
            Applicator::Union(ref union) => self.matching_branches(union, node) == 1,
            Applicator::Not(id) => !self.accepts(id, node),
            Applicator::Conditional { condition, then, otherwise } => {
                let chosen = if self.accepts(condition, node) { then } else { otherwise };
                chosen == TRUE || self.accepts(chosen, node)
            }
            Applicator::Dependent { ref field, schema, .. } => {
                !self.has(node, field) || self.accepts(schema, node)
            }
            Applicator::DependentNames { ref field, ref names } => {
                self.has_with(node, field, names)
            }
            Applicator::UnevaluatedProperties(id) => {
                node.kind() != TokenKind::Object || self.accepts_unevaluated(schema, id, node)
            }
            Applicator::UnevaluatedItems(id) => {
                node.kind() != TokenKind::Array || self.accepts_unevaluated(schema, id, node)
            }
        }
    }

    /// Counts the branches that match. It stops once the union is decided: at 1 for `anyOf`, and at
    /// 2 for `oneOf`.
    #[inline(always)]
    pub fn matching_branches(&mut self, union: &'a Union, node: TapeNode) -> usize {
        let lists = self.candidates(union, node);
        let mut keys = u64::MAX;
        if node.kind() == TokenKind::Object && lists[0].len() + lists[1].len() > 2 {
            self.spend(node.count());
            keys = node.members().fold(0, |keys, (key, _)| keys | key_bit(key.token.tag));
        }
        let mut matching = 0;
        for list in lists {
            for &branch in list {
                let branch = &self.program[branch];
                self.spend(1);
                if branch.required_keys & !keys == 0 && self.admits(&branch.gate, node) {
                    matching += 1;
                    if matching > usize::from(union.exclusive) {
                        return matching;
                    }
                }
            }
        }
        matching
    }

    /// Returns two lists that together hold every branch that may match.
    #[inline(never)]
    pub(super) fn candidates(&mut self, union: &'a Union, node: TapeNode) -> [&'a [Id]; 2] {
        let Some(jump) = &union.jump else { return [&union.branches, &[]] };
        let Some(constant) = jump.tag.as_ref().map_or(Some(node), |tag| self.get(node, tag)) else {
            return [&union.branches, &[]];
        };
        let position = self.position_in(&jump.constants, constant);
        [position.map_or(&[], |at| &jump.branches[at]), &jump.untagged]
    }

    fn get<'t>(&mut self, node: TapeNode<'t>, key: &Key) -> Option<TapeNode<'t>> {
        if node.kind() != TokenKind::Object {
            return None;
        }
        let found = node.get(key);
        self.spend(
            found.map_or(usize::MAX, |value| value.index() - node.index()).min(node.count()),
        );
        found
    }

    pub fn has(&mut self, node: TapeNode, key: &Key) -> bool {
        self.may_go_on(node) && self.get(node, key).is_some()
    }

    /// Checks a dependency: the object must either lack `field` or have all of `names`.
    pub(super) fn has_with(&mut self, node: TapeNode, field: &Key, names: &[Key]) -> bool {
        !self.has(node, field) || names.iter().all(|name| self.has(node, name))
    }
}
