//! Checks the keywords for objects. For an object of a known shape, a cached plan holds everything
//! that depends only on the keys.

use std::cell::RefCell;

use super::{SchemaRun, cost};
use crate::json::TapeNode;
use crate::schema::program::{FALSE, Id, ObjectRules, ShapePlan, TRUE, TokenGate};

/// The most plans that one subschema keeps. It needs several, because optional fields and the order
/// of keys produce different shapes.
const MAX_PLANS: usize = 32;

impl<'a> SchemaRun<'a> {
    #[inline(always)]
    pub(super) fn plans(&self, rules: &ObjectRules) -> &'a RefCell<Vec<ShapePlan>> {
        &self.evaluator.cache.plans[rules.slot]
    }

    #[inline(never)]
    pub(super) fn object(&mut self, rules: &ObjectRules, object: TapeNode) -> bool {
        let Some(shape) = object.shape() else { return self.unplanned(rules, object) };
        let plans = self.plans(rules).borrow();
        match plans.iter().find(|plan| plan.shape == shape.serial) {
            Some(ShapePlan { gates: Some(gates), has_undeclared, .. }) => {
                self.met_undeclared |= has_undeclared[usize::from(object.is_root())];
                self.planned(gates, object)
            }
            Some(_) => false,
            None => {
                drop(plans);
                self.plan(rules, object, shape.serial);
                self.unplanned(rules, object)
            }
        }
    }

    #[inline(always)]
    fn planned(&mut self, gates: &[TokenGate], object: TapeNode) -> bool {
        for (passed, (gate, (_, value))) in gates.iter().zip(object.members()).enumerate() {
            let passes = match gate.decides(value) {
                Some(passes) => passes,
                None => self.route(gate.id, value),
            };
            if !passes {
                self.spend(passed);
                return false;
            }
        }
        self.spend(gates.len());
        true
    }

    /// Makes and caches a plan for later objects of this shape. There is no plan if several
    /// subschemas apply to one member.
    #[cold]
    #[inline(never)]
    fn plan(&mut self, rules: &ObjectRules, object: TapeNode, shape: u64) {
        // With a recursive schema, an enclosing object may still be using these plans.
        if self.plans(rules).try_borrow_mut().is_err() {
            return;
        }
        let (mut gates, mut required) = (Vec::with_capacity(object.count()), 0);
        let mut has_undeclared = [false; 2];
        for (key, _) in object.members() {
            let (mut only, mut several, mut is_undeclared) = (TRUE, false, rules.undeclared != 0);
            self.each_schema(rules, key, &mut required, |_, id| {
                several |= only != TRUE && id != TRUE;
                only = only.max(id);
                is_undeclared = false;
                true
            });
            if several {
                return;
            }
            has_undeclared[0] |= is_undeclared;
            has_undeclared[1] |= is_undeclared && !self.is_version_field(key);
            gates.push(TokenGate { is_undeclared, ..self.program[only].gate });
        }
        let may_pass = required == rules.required.len()
            && gates.iter().all(|gate| gate.id != FALSE)
            && self.has_fitting_keys(rules, object);
        if self.gave_up.is_none() {
            let mut plans = self.plans(rules).borrow_mut();
            if plans.len() == MAX_PLANS {
                plans.swap_remove(shape as usize % MAX_PLANS);
            }
            let first_to_mark =
                gates.iter().take_while(|gate| gate.leads_to == 0 && !gate.is_undeclared).count();
            let gates = may_pass.then(|| gates.into());
            plans.push(ShapePlan { shape, gates, has_undeclared, first_to_mark });
        }
    }

    #[inline(never)]
    fn unplanned(&mut self, rules: &ObjectRules, object: TapeNode) -> bool {
        if object.count() < rules.required.len() || !self.has_fitting_keys(rules, object) {
            return false;
        }
        let mut required = 0;
        for (key, value) in object.members() {
            let mut is_undeclared = rules.undeclared != 0;
            let admits = |run: &mut Self, id: Id| {
                is_undeclared = false;
                run.admits(&run.program[id].gate, value)
            };
            if !self.each_schema(rules, key, &mut required, admits) {
                return false;
            }
            self.met_undeclared |=
                is_undeclared && !(object.is_root() && self.is_version_field(key));
        }
        // The scanner has refused duplicates, so counting is enough.
        required == rules.required.len()
    }

    fn is_version_field(&self, key: TapeNode) -> bool {
        self.evaluator.schema.version_field.as_ref().is_some_and(|field| field.matches(key))
    }

    fn has_fitting_keys(&mut self, rules: &ObjectRules, object: TapeNode) -> bool {
        rules.count.contains(object.count())
            && rules.dependent_required.iter().all(|(key, names)| self.has_with(object, key, names))
            && rules
                .property_names
                .is_none_or(|id| object.members().all(|(key, _)| self.accepts(id, key)))
    }

    /// Calls `visit` with each subschema that applies to the member with this key, and returns
    /// whether every call returned true. Increments `required` if the member is a required one.
    #[inline(always)]
    pub(super) fn each_schema(
        &mut self,
        rules: &ObjectRules,
        key: TapeNode,
        required: &mut usize,
        mut visit: impl FnMut(&mut Self, Id) -> bool,
    ) -> bool {
        self.spend(cost::NAME);
        let field = rules.names.find_key(key).map(|at| rules.fields[at]).unwrap_or_default();
        *required += usize::from(field.required);
        let mut additional = rules.additional;
        for (regex, id) in &rules.patterns {
            if !self.may_go_on(key) {
                return false;
            }
            if self.matches(regex, key) {
                additional = None;
                if !visit(self, *id) {
                    return false;
                }
            }
        }
        field.schema.or(additional).is_none_or(|id| visit(self, id))
    }

    /// Whether `properties` or `patternProperties` has a subschema for the member with this key.
    pub fn declares(&mut self, rules: &ObjectRules, key: TapeNode) -> bool {
        self.spend(cost::NAME);
        rules.names.find_key(key).is_some_and(|at| rules.fields[at].schema.is_some())
            || rules
                .patterns
                .iter()
                .any(|(regex, _)| self.may_go_on(key) && self.matches(regex, key))
    }
}
