//! `unevaluatedProperties` and `unevaluatedItems`. What has been evaluated is worked out here, on
//! demand, so that no other keyword has to keep track of it.

use std::ptr;

use super::{SchemaRun, cost};
use crate::json::{TapeNode, TokenKind};
use crate::schema::program::{Applicator, Id, Subschema};

impl<'a> SchemaRun<'a> {
    #[inline(never)]
    pub(super) fn accepts_unevaluated(
        &mut self,
        schema: &'a Subschema,
        id: Id,
        node: TapeNode,
    ) -> bool {
        self.unevaluated(schema, node, false).into_iter().all(|value| self.accepts(id, value))
    }

    /// Returns the members' values, or the items, of `node` that no part of `schema` has evaluated.
    ///
    /// For a verdict, a mandatory part such as one in `allOf` can be assumed to pass: if it fails,
    /// the message is refused anyway. An explanation cannot assume that, and sets
    /// `checks_mandatory_parts` to have each part checked.
    pub fn unevaluated<'t>(
        &mut self,
        schema: &'a Subschema,
        node: TapeNode<'t>,
        checks_mandatory_parts: bool,
    ) -> Vec<TapeNode<'t>> {
        if node.count() == 0 {
            return Vec::new();
        }
        self.spend(2 * cost::ALLOCATION);
        let parts = self.applied_parts(schema, node, checks_mandatory_parts);
        let takes_the_rest = |part: &&Subschema| {
            let by_keyword = |applicator: &Applicator| match applicator {
                Applicator::UnevaluatedProperties(_) => node.kind() == TokenKind::Object,
                Applicator::UnevaluatedItems(_) => node.kind() == TokenKind::Array,
                _ => false,
            };
            (!ptr::eq(*part, schema) && part.applicators.iter().any(by_keyword))
                || match node.kind() {
                    TokenKind::Object => {
                        part.object.as_ref().is_some_and(|it| it.additional.is_some())
                    }
                    _ => part.array.as_ref().is_some_and(|rules| rules.rest.is_some()),
                }
        };
        if parts.iter().any(takes_the_rest) {
            return Vec::new();
        }
        if node.kind() == TokenKind::Object {
            let objects = parts.iter().filter_map(|part| part.object.as_ref());
            let left = node.members().filter(|&(key, _)| {
                self.spend(parts.len());
                self.may_go_on(key) && !objects.clone().any(|rules| self.declares(rules, key))
            });
            return left.map(|(_, value)| value).collect();
        }
        let arrays = parts.iter().filter_map(|part| part.array.as_ref());
        let prefix = arrays.clone().map(|rules| rules.prefix.len()).max().unwrap_or(0);
        let contains = arrays.filter_map(|rules| rules.contains.as_ref()).filter(|it| it.evaluates);
        let left = node.elements().skip(prefix).filter(|&item| {
            self.spend(cost::ROUTE + parts.len());
            self.may_go_on(item) && !contains.clone().any(|it| self.accepts(it.schema, item))
        });
        left.collect()
    }

    /// Returns `schema` and every subschema that it applies to `node` and that `node` passes.
    fn applied_parts(
        &mut self,
        schema: &'a Subschema,
        node: TapeNode,
        checks_mandatory_parts: bool,
    ) -> Vec<&'a Subschema> {
        let mut parts = Vec::with_capacity(16);
        parts.push(schema);
        let mut next = 0;
        while let Some(&part) = parts.get(next).filter(|_| self.may_go_on(node)) {
            next += 1;
            let mut add = |run: &mut Self, id: Id, is_optional: bool| {
                let found = &run.program[id];
                run.spend(cost::ROUTE + parts.len() / 2);
                let passes = !(is_optional || checks_mandatory_parts) || run.accepts(id, node);
                if passes && !parts.iter().any(|known| ptr::eq(*known, found)) {
                    parts.push(found);
                }
                passes
            };
            for applicator in &part.applicators {
                match *applicator {
                    Applicator::Also(id) => _ = add(self, id, false),
                    Applicator::Union(ref union)
                        if !checks_mandatory_parts || self.matching_branches(union, node) == 1 =>
                    {
                        for &branch in self.candidates(union, node).into_iter().flatten() {
                            add(self, branch, true);
                        }
                    }
                    Applicator::Conditional { condition, then, otherwise } => {
                        let chosen = if add(self, condition, true) { then } else { otherwise };
                        add(self, chosen, false);
                    }
                    Applicator::Dependent { ref field, schema, evaluates: true }
                        if self.has(node, field) =>
                    {
                        add(self, schema, false);
                    }
                    _ => {}
                }
            }
        }
        parts
    }
}
