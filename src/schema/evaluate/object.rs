//! Objects. For one of a known shape, all that depends on its keys has been worked out before.

use std::cell::RefCell;

use super::{Run, cost};
use crate::json::Node;
use crate::schema::program::{FALSE, Gate, Id, ObjectRules, Plan, TRUE};

/// Optional fields and the order of keys give one subschema several shapes.
const MAX_PLANS: usize = 32;

impl<'a> Run<'a> {
    #[inline(always)]
    pub(super) fn plans(&self, rules: &ObjectRules) -> &'a RefCell<Vec<Plan>> {
        &self.evaluator.cache.plans[rules.slot]
    }

    #[inline(never)]
    pub(super) fn object(&mut self, rules: &ObjectRules, object: Node) -> bool {
        let Some(shape) = object.shape() else { return self.unplanned(rules, object) };
        let plans = self.plans(rules).borrow();
        match plans.iter().find(|plan| plan.shape == shape.serial) {
            Some(Plan { gates: Some(gates), has_undeclared, .. }) => {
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
    fn planned(&mut self, gates: &[Gate], object: Node) -> bool {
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

    /// Keeps a plan for the next object of this shape, unless a member has several subschemas.
    #[cold]
    #[inline(never)]
    fn plan(&mut self, rules: &ObjectRules, object: Node, shape: u64) {
        // A recursive schema's plans are in use further up.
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
            gates.push(Gate { is_undeclared, ..self.program[only].gate });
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
            plans.push(Plan { shape, gates, has_undeclared, first_to_mark });
        }
    }

    #[inline(never)]
    fn unplanned(&mut self, rules: &ObjectRules, object: Node) -> bool {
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

    fn is_version_field(&self, key: Node) -> bool {
        self.evaluator.schema.version_field.as_ref().is_some_and(|field| field.matches(key))
    }

    fn has_fitting_keys(&mut self, rules: &ObjectRules, object: Node) -> bool {
        rules.count.contains(object.count())
            && rules.dependent_required.iter().all(|(key, names)| self.has_with(object, key, names))
            && rules
                .property_names
                .is_none_or(|id| object.members().all(|(key, _)| self.accepts(id, key)))
    }

    /// Whether `visit` holds for each subschema of the member with this key, which is counted in
    /// `required` if it is.
    #[inline(always)]
    pub(super) fn each_schema(
        &mut self,
        rules: &ObjectRules,
        key: Node,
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
    pub fn declares(&mut self, rules: &ObjectRules, key: Node) -> bool {
        self.spend(cost::NAME);
        rules.names.find_key(key).is_some_and(|at| rules.fields[at].schema.is_some())
            || rules
                .patterns
                .iter()
                .any(|(regex, _)| self.may_go_on(key) && self.matches(regex, key))
    }
}
