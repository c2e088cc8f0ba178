//! Finds the dates, the big integers and the undeclared members of an accepted message.
//!
//! Only the subschemas that the message has passed have a say, so in a union it is the branch that
//! matches. This is a walk of its own, which keeps the verdict free of anything to undo. It goes
//! only where there is something to find, and most messages need none of it.

use super::{Run, cost};
use crate::json::{Kind, Node, Tape};
use crate::schema::native::{Given, NativeType};
use crate::schema::program::*;

#[derive(Clone, Copy)]
pub enum Mark {
    /// `is_coerced` if its subschema would also have taken a value of another form.
    Native { token: usize, native_type: NativeType, is_coerced: bool },
    /// `token` is the member's value, and `position` its place among those of `object`.
    Undeclared { token: usize, object: usize, position: usize },
}

impl Mark {
    pub fn token(self) -> usize {
        let (Self::Native { token, .. } | Self::Undeclared { token, .. }) = self;
        token
    }
}

/// Keeps its buffers between messages.
#[derive(Default)]
pub struct Marks {
    /// In the order of the message.
    pub found: Vec<Mark>,
    /// For each value on the way down, the subschemas that apply to it.
    schemas: Vec<Id>,
}

impl Marks {
    /// Takes the undeclared members out of the message's value.
    #[inline(always)]
    pub fn strip(&self, tape: &mut Tape) {
        for &mark in &self.found {
            if let Mark::Undeclared { token, object, position } = mark {
                tape.leave_out(object, position, token);
            }
        }
    }

    /// Those of `given` that consumers will not read as what they were.
    pub fn strays(&self, tape: &Tape, given: &[Given]) -> Vec<Given> {
        let is_marked = |given: &Given| {
            let offset = |mark: &Mark| tape.node(mark.token()).offset();
            let mark =
                self.found.binary_search_by_key(&given.offset, offset).map(|at| self.found[at]);
            matches!(mark, Ok(Mark::Native { native_type, .. }) if native_type == given.native_type)
        };
        given.iter().copied().filter(|given| !is_marked(given)).collect()
    }

    pub(in crate::schema) fn find(
        &mut self,
        run: &mut Run,
        root: Id,
        message: Node,
        wanted: Findings,
        version: Option<Node>,
    ) {
        let Self { found, schemas } = self;
        Marker { run, found, schemas, version }.under(root, message, wanted);
    }
}

struct Marker<'m, 'a> {
    run: &'m mut Run<'a>,
    found: &'m mut Vec<Mark>,
    schemas: &'m mut Vec<Id>,
    version: Option<Node<'m>>,
}

impl<'a> Marker<'_, 'a> {
    /// For a value that has one subschema. Its route and its plan settle most such values.
    #[inline(never)]
    fn under(&mut self, id: Id, node: Node, wanted: Findings) {
        let Route { check, target, .. } = self.run.program[id].routes[node.kind() as usize];
        let schema = &self.run.program[target as usize];
        match (check, &schema.object, schema.array.as_deref()) {
            _ if node.kind() < Kind::Ascii => {}
            (Check::Object, Some(rules), _) if self.by_plan(rules, node, wanted) => {}
            (Check::Array, _, Some(ArrayRules { prefix, rest: Some(rest), .. }))
                if prefix.is_empty() =>
            {
                self.each_item(*rest, node, wanted);
            }
            _ => {
                self.schemas.push(id);
                self.under_all(self.schemas.len() - 1, node, wanted);
            }
        }
    }

    /// Most lists hold records, which then need no call each.
    #[inline(never)]
    fn each_item(&mut self, id: Id, array: Node, wanted: Findings) {
        let program = self.run.program;
        let Route { check, target, .. } = program[id].routes[Kind::Object as usize];
        let rules = program[target as usize].object.as_deref().filter(|_| check == Check::Object);
        for item in array.elements() {
            match rules {
                Some(rules) if item.kind() == Kind::Object && self.by_plan(rules, item, wanted) => {
                }
                _ => self.under(id, item, wanted),
            }
        }
    }

    /// False if the object has no plan.
    #[inline(always)]
    fn by_plan(&mut self, rules: &ObjectRules, object: Node, wanted: Findings) -> bool {
        let Some(shape) = object.shape() else { return false };
        let plans = self.run.plans(rules).borrow();
        let plan = plans.iter().find(|plan| plan.shape == shape.serial);
        let Some(&Plan { gates: Some(ref gates), first_to_mark, .. }) = plan else { return false };
        let members = gates[first_to_mark..].iter().zip(object.members_from(first_to_mark));
        for (position, (gate, (_, value))) in (first_to_mark..).zip(members) {
            if gate.leads_to & wanted != 0 {
                self.under(gate.id, value, wanted);
            } else if gate.is_undeclared && rules.undeclared & wanted != 0 {
                self.undeclared(object, position, value);
            }
        }
        true
    }

    /// For a value whose subschemas are those from `first` on. It takes them off the list.
    #[inline(never)]
    fn under_all(&mut self, first: usize, node: Node, mut wanted: Findings) {
        let leads_to = |&id: &Id| self.run.program[id].leads_to & wanted != 0;
        if self.schemas[first..].iter().any(leads_to) {
            if !self.add_parts(first, node, wanted) {
                wanted &= NATIVE_VALUES;
            }
            match node.kind() {
                Kind::Object => self.members(first, node, wanted),
                Kind::Array => self.items(first, node, wanted),
                _ if wanted & NATIVE_VALUES != 0 => self.native(first, node),
                _ => {}
            }
        }
        self.schemas.truncate(first);
    }

    /// Adds each subschema that those from `first` on apply to the same value, and that it passes.
    /// False if the value is free-form under one of them, so that nothing in it is undeclared.
    fn add_parts(&mut self, first: usize, node: Node, wanted: Findings) -> bool {
        let program = self.run.program;
        let takes_any = |&id: &Id| program[id].routes[node.kind() as usize].check == Check::Accept;
        let mut is_free_form = self.schemas[first..].iter().any(takes_any);
        let mut next = first;
        while let Some(&id) = self.schemas.get(next).filter(|_| self.run.may_go_on(node)) {
            next += 1;
            for applicator in &program[id].applicators {
                match *applicator {
                    Applicator::Also(part) => self.add(first, part),
                    Applicator::Union(ref union) => {
                        let before = self.schemas.len();
                        self.add_branches(first, union, node, wanted);
                        is_free_form |= self.schemas[before..].iter().any(takes_any);
                    }
                    Applicator::Conditional { condition, then, otherwise } => {
                        let chosen =
                            if self.run.accepts(condition, node) { then } else { otherwise };
                        self.add(first, chosen);
                    }
                    Applicator::Dependent { ref field, schema, .. }
                        if self.run.has(node, field) =>
                    {
                        self.add(first, schema);
                    }
                    _ => {}
                }
            }
        }
        !is_free_form
    }

    /// The first branch that matches says what a value is. But a member may be published if any
    /// matching branch declares it.
    fn add_branches(&mut self, first: usize, union: &'a Union, node: Node, wanted: Findings) {
        let program = self.run.program;
        let in_order = match self.run.candidates(union, node) {
            [tagged, []] => tagged,
            _ => &union.branches,
        };
        let may_match =
            |&&id: &&Id| program[id].routes[node.kind() as usize].check != Check::Refuse;
        let mut branches = in_order.iter().filter(may_match).peekable();
        let mut has_matched = false;
        while let Some(&branch) = branches.next() {
            // The union has been passed, so the last branch matches if no other has.
            if (branches.peek().is_none() && !has_matched) || self.run.accepts(branch, node) {
                self.add(first, branch);
                has_matched = true;
                if union.exclusive || wanted != UNDECLARED_MEMBERS {
                    return;
                }
            }
        }
    }

    fn add(&mut self, first: usize, id: Id) {
        self.run.spend(cost::GATE + (self.schemas.len() - first) / 4);
        if !self.schemas[first..].contains(&id) {
            self.schemas.push(id);
        }
    }

    fn native(&mut self, first: usize, node: Node) {
        let (program, run) = (self.run.program, &mut *self.run);
        let has_form = |native: &&Native| {
            node.as_str().is_some()
                && native.form.as_ref().is_none_or(|form| run.matches(form, node))
        };
        let mut natives =
            self.schemas[first..].iter().filter_map(|&id| program[id].native.as_ref());
        if let Some(&Native { native_type, ref form }) = natives.find(has_form) {
            let is_coerced = form.is_some();
            self.found.push(Mark::Native { token: node.index(), native_type, is_coerced });
        }
    }

    /// The parts pool what they declare, as the two sides of an intersection do in a library.
    fn members(&mut self, first: usize, object: Node, wanted: Findings) {
        let (program, end) = (self.run.program, self.schemas.len());
        let rest = self.unevaluated(first, object);
        let mut all_rules =
            self.schemas[first..].iter().filter_map(|&id| program[id].object.as_ref());
        if let (Some(only), None, None) = (all_rules.next(), all_rules.next(), rest)
            && self.by_plan(only, object, wanted)
        {
            return;
        }
        for (position, (key, value)) in object.members().enumerate() {
            let (mut has_rules, mut is_invited) = (false, false);
            for at in first..end {
                let Some(rules) = &program[self.schemas[at]].object else { continue };
                let (before, schemas) = (self.schemas.len(), &mut *self.schemas);
                self.run.each_schema(rules, key, &mut 0, |_, id| {
                    schemas.push(id);
                    true
                });
                has_rules = true;
                is_invited |= schemas.len() == before && rules.undeclared & wanted == 0;
            }
            if self.schemas.len() == end {
                self.schemas.extend(rest);
            }
            self.schemas.extend(is_invited.then_some(TRUE));
            match self.schemas.len() - end {
                0 if has_rules => self.undeclared(object, position, value),
                _ => self.descend(end, value, wanted),
            }
        }
    }

    fn items(&mut self, first: usize, array: Node, wanted: Findings) {
        let (program, end) = (self.run.program, self.schemas.len());
        let rest = self.unevaluated(first, array);
        for (index, item) in array.elements().enumerate() {
            self.run.spend(end - first);
            for at in first..end {
                let Some(rules) = &program[self.schemas[at]].array else { continue };
                self.schemas.extend(rules.prefix.get(index).copied().or(rules.rest));
            }
            if self.schemas.len() == end {
                self.schemas.extend(rest);
            }
            self.descend(end, item, wanted);
        }
    }

    /// As `under_all`, by the short way where there is one subschema.
    fn descend(&mut self, first: usize, node: Node, wanted: Findings) {
        let &[only] = &self.schemas[first..] else { return self.under_all(first, node, wanted) };
        self.schemas.truncate(first);
        if self.run.program[only].leads_to & wanted != 0 {
            self.under(only, node, wanted);
        }
    }

    /// The subschema for the members or the items that no other part has one for.
    fn unevaluated(&self, first: usize, node: Node) -> Option<Id> {
        let parts = self.schemas[first..].iter().map(|&id| &self.run.program[id]);
        parts.flat_map(|part| &part.applicators).find_map(|applicator| {
            match (applicator, node.kind()) {
                (Applicator::UnevaluatedProperties(id), Kind::Object)
                | (Applicator::UnevaluatedItems(id), Kind::Array) => Some(*id),
                _ => None,
            }
        })
    }

    /// The version field need not be declared, and neither need the objects around it.
    #[inline(always)]
    fn undeclared(&mut self, object: Node, position: usize, value: Node) {
        if self.version.is_some_and(|version| value.contains(version)) {
            return self.beside_version(value);
        }
        self.found.push(Mark::Undeclared {
            token: value.index(),
            object: object.index(),
            position,
        });
    }

    #[inline(never)]
    fn beside_version(&mut self, holder: Node) {
        for (position, (_, value)) in holder.members().enumerate() {
            self.undeclared(holder, position, value);
        }
    }
}
