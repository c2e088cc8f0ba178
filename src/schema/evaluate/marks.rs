//! Finds the dates, the big integers and the undeclared members of an accepted message.
//!
//! Only subschemas that the message has passed count, so in a union only a matching branch does.
//! The exception is a value that a library may repair, which is published with all its members.
//! Marking is a separate walk after the verdict, so that the evaluator has nothing to undo when a
//! branch fails. The walk enters only values that may hold something to mark, and most messages
//! skip it entirely.

use super::{SchemaRun, cost};
use crate::json::{Tape, TapeNode, TokenKind};
use crate::schema::native::{GivenNative, NativeType};
use crate::schema::program::*;

/// Beside the kinds of mark that it wants, the walk carries these two facts down. The first says
/// that a library's `preprocess` sees the value, or one around it.
const PREPROCESSED: MarkKinds = 0x40;
/// The value, or one around it, does not fit its subschema until a library has repaired it.
const UNREPAIRED: MarkKinds = 0x80;

#[derive(Clone, Copy)]
pub enum ValueMark {
    /// A date or a big integer. `is_coerced` says whether its subschema would also have accepted a
    /// value of another form, and `is_preprocessed` whether the user's code sees it first.
    Native { token: usize, native_type: NativeType, is_coerced: bool, is_preprocessed: bool },
    /// An undeclared member. `token` is its value, and `position` is its index among the members of
    /// `object`.
    Undeclared { token: usize, object: usize, position: usize },
}

impl ValueMark {
    pub fn token(self) -> usize {
        let (Self::Native { token, .. } | Self::Undeclared { token, .. }) = self;
        token
    }
}

/// The marks of one message. The buffers are reused from one message to the next.
#[derive(Default)]
pub struct Marks {
    /// The marks, in the order in which their values appear in the message.
    pub found: Vec<ValueMark>,
    /// A stack that holds, for each value from the root down to the current one, the subschemas
    /// that apply to it.
    schemas: Vec<Id>,
}

impl Marks {
    /// Takes the undeclared members out of the message's value.
    #[inline(always)]
    pub fn strip(&self, tape: &mut Tape) {
        for &mark in &self.found {
            if let ValueMark::Undeclared { token, object, position } = mark {
                tape.leave_out(object, position, token);
            }
        }
    }

    /// Returns the *strays*: the dates and big integers in `given` that were not marked as that
    /// type. Consumers would not read them back as what the producer sent.
    pub fn strays(&self, tape: &Tape, given: &[GivenNative]) -> Vec<GivenNative> {
        let is_marked = |given: &GivenNative| {
            let offset = |mark: &ValueMark| tape.node(mark.token()).offset();
            let mark =
                self.found.binary_search_by_key(&given.offset, offset).map(|at| self.found[at]);
            matches!(mark, Ok(ValueMark::Native { native_type, .. }) if native_type == given.native_type)
        };
        given.iter().copied().filter(|given| !is_marked(given)).collect()
    }

    pub(in crate::schema) fn find(
        &mut self,
        run: &mut SchemaRun,
        root: Id,
        message: TapeNode,
        wanted: MarkKinds,
        version: Option<TapeNode>,
    ) {
        let Self { found, schemas } = self;
        Marker { run, found, schemas, version }.mark_value(root, message, wanted);
    }
}

fn only_undeclared(wanted: MarkKinds) -> bool {
    wanted & !(PREPROCESSED | UNREPAIRED) == UNDECLARED_MEMBERS
}

struct Marker<'m, 'a> {
    run: &'m mut SchemaRun<'a>,
    found: &'m mut Vec<ValueMark>,
    schemas: &'m mut Vec<Id>,
    version: Option<TapeNode<'m>>,
}

impl<'a> Marker<'_, 'a> {
    /// Marks a value to which one subschema applies. The subschema's route and plan handle most
    /// such values.
    #[inline(never)]
    fn mark_value(&mut self, id: Id, node: TapeNode, wanted: MarkKinds) {
        let KindRoute { check, target, .. } = self.run.program[id].routes[node.kind() as usize];
        let schema = &self.run.program[target as usize];
        match (check, &schema.object, schema.array.as_deref()) {
            _ if node.kind() < TokenKind::Ascii => {}
            (RouteCheck::Object, Some(rules), _) if self.by_plan(rules, node, wanted) => {}
            (RouteCheck::Array, _, Some(ArrayRules { prefix, rest: Some(rest), .. }))
                if prefix.is_empty() =>
            {
                self.each_item(*rest, node, wanted);
            }
            _ => {
                self.schemas.push(id);
                self.mark_under_schemas(self.schemas.len() - 1, node, wanted);
            }
        }
    }

    /// Marks the items of an array. Most items are objects of a known shape, and those are handled
    /// without a call.
    #[inline(never)]
    fn each_item(&mut self, id: Id, array: TapeNode, wanted: MarkKinds) {
        let program = self.run.program;
        let KindRoute { check, target, .. } = program[id].routes[TokenKind::Object as usize];
        let rules =
            program[target as usize].object.as_deref().filter(|_| check == RouteCheck::Object);
        for item in array.elements() {
            match rules {
                Some(rules)
                    if item.kind() == TokenKind::Object && self.by_plan(rules, item, wanted) => {}
                _ => self.mark_value(id, item, wanted),
            }
        }
    }

    /// Marks an object's members by its plan. Returns false if it has no plan that applies.
    #[inline(always)]
    fn by_plan(&mut self, rules: &ObjectRules, object: TapeNode, wanted: MarkKinds) -> bool {
        let Some(shape) = object.shape().filter(|_| wanted & UNREPAIRED == 0) else { return false };
        let plans = self.run.plans(rules).borrow();
        let plan = plans.iter().find(|plan| plan.shape == shape.serial);
        let Some(&ShapePlan { gates: Some(ref gates), first_to_mark, .. }) = plan else {
            return false;
        };
        let members = gates[first_to_mark..].iter().zip(object.members_from(first_to_mark));
        for (position, (gate, (_, value))) in (first_to_mark..).zip(members) {
            if gate.leads_to & wanted != 0 {
                self.mark_value(gate.id, value, wanted);
            } else if gate.is_undeclared && rules.undeclared & wanted != 0 {
                self.undeclared(object, position, value);
            }
        }
        true
    }

    /// Marks a value to which the subschemas in `self.schemas[first..]` apply, and then pops those
    /// subschemas.
    #[inline(never)]
    fn mark_under_schemas(&mut self, first: usize, node: TapeNode, mut wanted: MarkKinds) {
        let leads_to = |&id: &Id| self.run.program[id].leads_to & wanted != 0;
        if self.schemas[first..].iter().any(leads_to) {
            self.add_parts(first, node, &mut wanted);
            match node.kind() {
                TokenKind::Object => self.members(first, node, wanted),
                TokenKind::Array => self.items(first, node, wanted),
                _ if wanted & NATIVE_VALUES != 0 => self.native(first, node, wanted),
                _ => {}
            }
        }
        self.schemas.truncate(first);
    }

    /// Extends `self.schemas[first..]` with every subschema that they apply to the same value and
    /// that the value passes, and updates `wanted` for what is inside the value.
    fn add_parts(&mut self, first: usize, node: TapeNode, wanted: &mut MarkKinds) {
        let program = self.run.program;
        let takes_any =
            |&id: &Id| program[id].routes[node.kind() as usize].check == RouteCheck::Accept;
        let mut is_free_form = self.schemas[first..].iter().any(takes_any);
        let mut next = first;
        while let Some(&id) = self.schemas.get(next).filter(|_| self.run.may_go_on(node)) {
            next += 1;
            let repair = program[id].repair;
            if repair == Some(Repair::Preprocess) {
                *wanted |= PREPROCESSED;
            }
            for applicator in &program[id].applicators {
                match *applicator {
                    Applicator::Also(part) => self.add(first, part),
                    Applicator::Union(ref union) => {
                        let before = self.schemas.len();
                        self.add_branches(first, union, node, *wanted);
                        is_free_form |= self.schemas[before..].iter().any(takes_any);
                    }
                    Applicator::Conditional { condition, then, otherwise } => {
                        let fits = self.run.accepts(condition, node);
                        let is_unrepaired = !fits && repair.is_some() && only_undeclared(*wanted);
                        if is_unrepaired {
                            *wanted |= UNREPAIRED;
                        }
                        self.add(first, if fits || is_unrepaired { then } else { otherwise });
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
        // Nothing counts as undeclared in a value that some subschema accepts whatever it holds.
        if is_free_form {
            *wanted &= !(UNDECLARED_MEMBERS | STRIPPED_MEMBERS);
        }
    }

    /// Adds a union's first matching branch, which decides the value's native types and what is
    /// stripped. When only undeclared members are wanted, adds every matching branch, because a
    /// member may be published if any of them declares it.
    fn add_branches(&mut self, first: usize, union: &'a Union, node: TapeNode, wanted: MarkKinds) {
        let program = self.run.program;
        let in_order = match self.run.candidates(union, node) {
            [tagged, []] => tagged,
            _ => &union.branches,
        };
        let may_match =
            |&&id: &&Id| program[id].routes[node.kind() as usize].check != RouteCheck::Refuse;
        let mut branches = in_order.iter().filter(may_match).peekable();
        // A repair may make the value fit any branch.
        if wanted & UNREPAIRED != 0 {
            return branches.for_each(|&branch| self.add(first, branch));
        }
        let mut has_matched = false;
        while let Some(&branch) = branches.next() {
            // The value is known to pass the union, so the last branch matches if no other has.
            if (branches.peek().is_none() && !has_matched) || self.run.accepts(branch, node) {
                self.add(first, branch);
                has_matched = true;
                if union.exclusive || !only_undeclared(wanted) {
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

    fn native(&mut self, first: usize, node: TapeNode, wanted: MarkKinds) {
        let (program, run) = (self.run.program, &mut *self.run);
        let has_form = |native: &&Native| {
            node.as_str().is_some()
                && native.form.as_ref().is_none_or(|form| run.matches(form, node))
        };
        let mut natives =
            self.schemas[first..].iter().filter_map(|&id| program[id].native.as_ref());
        if let Some(&Native { native_type, ref form }) = natives.find(has_form) {
            self.found.push(ValueMark::Native {
                token: node.index(),
                native_type,
                is_coerced: form.is_some(),
                is_preprocessed: wanted & PREPROCESSED != 0,
            });
        }
    }

    /// Marks an object's members. A member is declared if any of the subschemas declares it, as in
    /// a schema library's intersection type.
    fn members(&mut self, first: usize, object: TapeNode, wanted: MarkKinds) {
        let (program, end) = (self.run.program, self.schemas.len());
        if wanted & UNREPAIRED != 0 && wanted & PREPROCESSED != 0 && self.is_renamed(first, object)
        {
            return;
        }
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
                    // A closed object refuses the member, but a repair may hide that refusal.
                    schemas.extend((id != FALSE).then_some(id));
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

    /// Whether the object lacks a required field of each of its subschemas. A `preprocess` then
    /// makes that field from others, so it is unknown which members are needed.
    #[cold]
    fn is_renamed(&mut self, first: usize, object: TapeNode) -> bool {
        let program = self.run.program;
        self.schemas[first..].iter().filter_map(|&id| program[id].object.as_ref()).all(|rules| {
            let mut required = 0;
            for (key, _) in object.members() {
                self.run.each_schema(rules, key, &mut required, |_, _| true);
            }
            required < rules.required.len()
        })
    }

    fn items(&mut self, first: usize, array: TapeNode, wanted: MarkKinds) {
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

    /// Like `mark_under_schemas`, with a fast path for a single subschema.
    fn descend(&mut self, first: usize, node: TapeNode, wanted: MarkKinds) {
        let &[only] = &self.schemas[first..] else {
            return self.mark_under_schemas(first, node, wanted);
        };
        self.schemas.truncate(first);
        if self.run.program[only].leads_to & wanted != 0 {
            self.mark_value(only, node, wanted);
        }
    }

    /// Returns the `unevaluatedProperties` or `unevaluatedItems` subschema that applies to the
    /// children of `node`, if there is one.
    fn unevaluated(&self, first: usize, node: TapeNode) -> Option<Id> {
        let parts = self.schemas[first..].iter().map(|&id| &self.run.program[id]);
        parts.flat_map(|part| &part.applicators).find_map(|applicator| {
            match (applicator, node.kind()) {
                (Applicator::UnevaluatedProperties(id), TokenKind::Object)
                | (Applicator::UnevaluatedItems(id), TokenKind::Array) => Some(*id),
                _ => None,
            }
        })
    }

    /// Marks a member as undeclared, unless it is the version field or an object on the path to
    /// that field. Those need no declaration.
    #[inline(always)]
    fn undeclared(&mut self, object: TapeNode, position: usize, value: TapeNode) {
        if self.version.is_some_and(|version| value.contains(version)) {
            return self.beside_version(value);
        }
        self.found.push(ValueMark::Undeclared {
            token: value.index(),
            object: object.index(),
            position,
        });
    }

    #[inline(never)]
    fn beside_version(&mut self, holder: TapeNode) {
        for (position, (_, value)) in holder.members().enumerate() {
            self.undeclared(holder, position, value);
        }
    }
}
