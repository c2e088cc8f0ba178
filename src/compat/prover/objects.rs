//! Finds an object that satisfies a case, field by field. The object gets no more members than it
//! needs.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::case::Case;
use super::{Prover, ProverAnswer};
use crate::compat::sets::{ANYTHING, ChildStep, Sample, SampleValue, SetRule, Sort, ValueSet};

/// A name for a member, or why there is none: `Empty` or `Unknown`.
type NameOutcome = Result<ChildStep, ProverAnswer>;

impl Prover {
    pub(super) fn object(&mut self, case: &Case) -> ProverAnswer {
        let Some((fewest, most)) = self.lengths(case) else { return ProverAnswer::Empty };
        let required = Vec::from_iter(case.steps().into_iter().filter(|step| case.has(step)));
        if required.len() > most {
            return ProverAnswer::Empty;
        }
        let members = self.members(case, &required);
        if let Err(ProverAnswer::Empty) = members {
            return ProverAnswer::Empty;
        }
        // A broken `Members` rule demands at least one member that breaks it.
        let mut demands = Vec::new();
        for (term, is_met) in self.rules(case) {
            if let (SetRule::Members, false, &[names, values]) =
                (&term.rule, is_met, &term.parts[..])
            {
                if let Err(ProverAnswer::Empty) =
                    self.name_for(case, names, !values, required.len() < most)
                {
                    return ProverAnswer::Empty;
                }
                demands.push((names, !values));
            }
        }
        if demands.is_empty() && required.len() >= fewest {
            return members.map_or_else(|why| why, ProverAnswer::Example);
        }
        let Some(mut fuller) = self.case_with(case, ANYTHING) else { return ProverAnswer::Empty };
        match self.fill(&mut fuller, required.len(), fewest) {
            Ok(()) if !demands.is_empty() => {}
            Ok(()) => return self.with_required(&fuller),
            Err(why) => return why,
        }
        self.with_demands(case, &demands, (fewest, most)).unwrap_or(ProverAnswer::Unknown)
    }

    /// Each demand takes the first name that suits it, so a failure here proves nothing.
    fn with_demands(
        &mut self,
        case: &Case,
        demands: &[(ValueSet, ValueSet)],
        (fewest, most): (usize, usize),
    ) -> Option<ProverAnswer> {
        let count = |case: &Case| case.steps().iter().filter(|step| case.has(step)).count();
        let mut case = self.case_with(case, ANYTHING)?;
        for &(names, values) in demands {
            let step = self.name_for(&case, names, values, count(&case) < most).ok()?;
            let member = self.sets.having(&step, values);
            self.assume(&mut case, member).then_some(())?;
        }
        let present = count(&case);
        self.fill(&mut case, present, fewest).ok()?;
        Some(self.with_required(&case))
    }

    fn with_required(&mut self, case: &Case) -> ProverAnswer {
        let required = Vec::from_iter(case.steps().into_iter().filter(|step| case.has(step)));
        self.members(case, &required).map_or(ProverAnswer::Unknown, ProverAnswer::Example)
    }

    fn members(&mut self, case: &Case, steps: &[ChildStep]) -> Result<Sample, ProverAnswer> {
        let mut members = Some(BTreeMap::new());
        for step in steps {
            let child = self.child(case, step);
            match (self.ask_inside(&child), step, &mut members) {
                (ProverAnswer::Empty, ..) => return Err(ProverAnswer::Empty),
                (ProverAnswer::Example(value), ChildStep::Name(name), Some(members)) => {
                    members.insert(name.clone(), value);
                }
                // A later field may still show that there is no such object.
                _ => members = None,
            }
        }
        members
            .map(|members| SampleValue::Object(Rc::new(members)).into())
            .ok_or(ProverAnswer::Unknown)
    }

    /// Adds required members to the case until it has `fewest`. Fails with `Empty` if there are
    /// provably too few possible names.
    fn fill(
        &mut self,
        case: &mut Case,
        mut count: usize,
        fewest: usize,
    ) -> Result<(), ProverAnswer> {
        let mut optional =
            Vec::from_iter(case.steps().into_iter().filter(|it| !case.has(it)).rev());
        let mut has_doubts = false;
        while count < fewest {
            let step = match optional.pop() {
                Some(step) => step,
                None => match self.new_name(case, ANYTHING, ANYTHING) {
                    Ok(step) => step,
                    Err(why) => return Err(if has_doubts { ProverAnswer::Unknown } else { why }),
                },
            };
            let (child, present) = (self.child(case, &step), self.sets.having(&step, ANYTHING));
            match self.ask_inside(&child) {
                ProverAnswer::Example(_) if self.assume(case, present) => count += 1,
                ProverAnswer::Empty if case.names(&step) => {}
                _ if case.names(&step) && !self.budget.is_spent() => has_doubts = true,
                _ => return Err(ProverAnswer::Unknown),
            }
        }
        Ok(())
    }

    /// Finds a name in `names` under which the case allows a value in `values`.
    fn name_for(
        &mut self,
        case: &Case,
        names: ValueSet,
        values: ValueSet,
        has_room: bool,
    ) -> NameOutcome {
        let mut why = ProverAnswer::Empty;
        for step in self.steps_named(case, names) {
            if has_room || case.has(&step) {
                let child = self.child(case, &step);
                match self.ask_with(&child, values) {
                    ProverAnswer::Example(_) => return Ok(step),
                    ProverAnswer::Unknown => why = ProverAnswer::Unknown,
                    ProverAnswer::Empty => {}
                }
            }
        }
        match if has_room { self.new_name(case, names, values) } else { Err(ProverAnswer::Empty) } {
            Err(ProverAnswer::Empty) => Err(why),
            found => found,
        }
    }

    /// Returns the steps that the case has a rule for and whose names are in `names`.
    pub(super) fn steps_named(&mut self, case: &Case, names: ValueSet) -> Vec<ChildStep> {
        let mut steps = case.steps();
        steps.retain(|step| {
            matches!(step, ChildStep::Name(name) if self.is_in(&Sample::string(name.clone()), names))
        });
        steps
    }

    /// Like `name_for`, but only among the names that the case has no rule for.
    pub(super) fn new_name(
        &mut self,
        case: &Case,
        names: ValueSet,
        values: ValueSet,
    ) -> NameOutcome {
        let taken = case.steps();
        let plain = match ChildStep::Name("extra".into()) {
            step if !case.names(&step) => step,
            _ => ChildStep::Name(format!("extra_{}", taken.len()).into()),
        };
        self.budget.spend(10 + taken.len() / 2);
        if let ChildStep::Name(name) = &plain
            && !case.names(&plain)
            && self.is_in(&Sample::string(name.clone()), names)
        {
            let child = self.child(case, &plain);
            if let ProverAnswer::Example(_) = self.ask_with(&child, values) {
                return Ok(plain);
            }
        }

        // Names that fall under the same rules are interchangeable, so it is enough to try each
        // combination of rules.
        self.budget.spend(4 * taken.len());
        let taken = taken
            .into_iter()
            .filter_map(|it| if let ChildStep::Name(it) = it { Some(it) } else { None });
        let free = vec![self.sets.of_sort(Sort::String), names, !self.sets.strings(taken)];
        let mut rules = self.rules(case);
        rules.retain(|(term, is_met)| *is_met && term.rule == SetRule::Members);
        let (mut mixes, mut why) = (vec![(free, vec![values], 0)], ProverAnswer::Empty);
        while let Some((names, values, decided)) = mixes.pop() {
            if self.budget.is_spent() {
                return Err(ProverAnswer::Unknown);
            }
            let value = self.ask_inside(&values);
            let name = if value.is_empty() { ProverAnswer::Empty } else { self.ask_inside(&names) };
            match (rules.get(decided), name, value) {
                (_, ProverAnswer::Empty, _) => {}
                (Some((rule, _)), ..) => {
                    let with = |sets: &[ValueSet], more| [sets, &[more]].concat();
                    mixes.push((with(&names, !rule.parts[0]), values.clone(), decided + 1));
                    mixes.push((
                        with(&names, rule.parts[0]),
                        with(&values, rule.parts[1]),
                        decided + 1,
                    ));
                }
                (
                    None,
                    ProverAnswer::Example(Sample { shape: SampleValue::String(name), .. }),
                    ProverAnswer::Example(_),
                ) => {
                    return Ok(ChildStep::Name(name));
                }
                _ => why = ProverAnswer::Unknown,
            }
        }
        Err(why)
    }
}
