//! Finds an object for a case, field by field. It gets no more members than it must have.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::case::Case;
use super::{Answer, Prover};
use crate::compat::sets::{ANYTHING, Rule, Sample, Set, Shape, Sort, Step};

/// A name for a member, or why there is none: `Empty` or `Unknown`.
type Name = Result<Step, Answer>;

impl Prover {
    pub(super) fn object(&mut self, case: &Case) -> Answer {
        let Some((fewest, most)) = self.lengths(case) else { return Answer::Empty };
        let required = Vec::from_iter(case.steps().into_iter().filter(|step| case.has(step)));
        if required.len() > most {
            return Answer::Empty;
        }
        let members = self.members(case, &required);
        if let Err(Answer::Empty) = members {
            return Answer::Empty;
        }
        // To break a rule about many members, one member has to break it.
        let mut demands = Vec::new();
        for (term, is_met) in self.rules(case) {
            if let (Rule::Members, false, &[names, values]) = (&term.rule, is_met, &term.parts[..])
            {
                if let Err(Answer::Empty) =
                    self.name_for(case, names, !values, required.len() < most)
                {
                    return Answer::Empty;
                }
                demands.push((names, !values));
            }
        }
        if demands.is_empty() && required.len() >= fewest {
            return members.map_or_else(|why| why, Answer::Example);
        }
        let Some(mut fuller) = self.case_with(case, ANYTHING) else { return Answer::Empty };
        match self.fill(&mut fuller, required.len(), fewest) {
            Ok(()) if !demands.is_empty() => {}
            Ok(()) => return self.with_required(&fuller),
            Err(why) => return why,
        }
        self.with_demands(case, &demands, (fewest, most)).unwrap_or(Answer::Unknown)
    }

    /// Each demand takes the first name that suits it, so a failure here proves nothing.
    fn with_demands(
        &mut self,
        case: &Case,
        demands: &[(Set, Set)],
        (fewest, most): (usize, usize),
    ) -> Option<Answer> {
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

    fn with_required(&mut self, case: &Case) -> Answer {
        let required = Vec::from_iter(case.steps().into_iter().filter(|step| case.has(step)));
        self.members(case, &required).map_or(Answer::Unknown, Answer::Example)
    }

    fn members(&mut self, case: &Case, steps: &[Step]) -> Result<Sample, Answer> {
        let mut members = Some(BTreeMap::new());
        for step in steps {
            let child = self.child(case, step);
            match (self.ask_inside(&child), step, &mut members) {
                (Answer::Empty, ..) => return Err(Answer::Empty),
                (Answer::Example(value), Step::Name(name), Some(members)) => {
                    members.insert(name.clone(), value);
                }
                // A later field may still show that there is no such object.
                _ => members = None,
            }
        }
        members.map(|members| Shape::Object(Rc::new(members)).into()).ok_or(Answer::Unknown)
    }

    /// Requires more members, until there are `fewest`. It is `Empty` if the names run out.
    fn fill(&mut self, case: &mut Case, mut count: usize, fewest: usize) -> Result<(), Answer> {
        let mut optional =
            Vec::from_iter(case.steps().into_iter().filter(|it| !case.has(it)).rev());
        let mut has_doubts = false;
        while count < fewest {
            let step = match optional.pop() {
                Some(step) => step,
                None => match self.new_name(case, ANYTHING, ANYTHING) {
                    Ok(step) => step,
                    Err(why) => return Err(if has_doubts { Answer::Unknown } else { why }),
                },
            };
            let (child, present) = (self.child(case, &step), self.sets.having(&step, ANYTHING));
            match self.ask_inside(&child) {
                Answer::Example(_) if self.assume(case, present) => count += 1,
                Answer::Empty if case.names(&step) => {}
                _ if case.names(&step) && !self.budget.is_spent() => has_doubts = true,
                _ => return Err(Answer::Unknown),
            }
        }
        Ok(())
    }

    /// One of `names`, under which the case allows one of `values`.
    fn name_for(&mut self, case: &Case, names: Set, values: Set, has_room: bool) -> Name {
        let mut why = Answer::Empty;
        for step in self.steps_named(case, names) {
            if has_room || case.has(&step) {
                let child = self.child(case, &step);
                match self.ask_with(&child, values) {
                    Answer::Example(_) => return Ok(step),
                    Answer::Unknown => why = Answer::Unknown,
                    Answer::Empty => {}
                }
            }
        }
        match if has_room { self.new_name(case, names, values) } else { Err(Answer::Empty) } {
            Err(Answer::Empty) => Err(why),
            found => found,
        }
    }

    /// Those of `names` that the case has a rule for.
    pub(super) fn steps_named(&mut self, case: &Case, names: Set) -> Vec<Step> {
        let mut steps = case.steps();
        steps.retain(|step| {
            matches!(step, Step::Name(name) if self.is_in(&Sample::string(name.clone()), names))
        });
        steps
    }

    /// As `name_for`, among the names that the case has no rule for.
    pub(super) fn new_name(&mut self, case: &Case, names: Set, values: Set) -> Name {
        let taken = case.steps();
        let plain = match Step::Name("extra".into()) {
            step if !case.names(&step) => step,
            _ => Step::Name(format!("extra_{}", taken.len()).into()),
        };
        self.budget.spend(10 + taken.len() / 2);
        if let Step::Name(name) = &plain
            && !case.names(&plain)
            && self.is_in(&Sample::string(name.clone()), names)
        {
            let child = self.child(case, &plain);
            if let Answer::Example(_) = self.ask_with(&child, values) {
                return Ok(plain);
            }
        }

        // Names that fall under the same rules are alike, so it is enough to try each mix of rules.
        self.budget.spend(4 * taken.len());
        let taken = taken
            .into_iter()
            .filter_map(|it| if let Step::Name(it) = it { Some(it) } else { None });
        let free = vec![self.sets.of_sort(Sort::String), names, !self.sets.strings(taken)];
        let mut rules = self.rules(case);
        rules.retain(|(term, is_met)| *is_met && term.rule == Rule::Members);
        let (mut mixes, mut why) = (vec![(free, vec![values], 0)], Answer::Empty);
        while let Some((names, values, decided)) = mixes.pop() {
            if self.budget.is_spent() {
                return Err(Answer::Unknown);
            }
            let value = self.ask_inside(&values);
            let name = if value.is_empty() { Answer::Empty } else { self.ask_inside(&names) };
            match (rules.get(decided), name, value) {
                (_, Answer::Empty, _) => {}
                (Some((rule, _)), ..) => {
                    let with = |sets: &[Set], more| [sets, &[more]].concat();
                    mixes.push((with(&names, !rule.parts[0]), values.clone(), decided + 1));
                    mixes.push((
                        with(&names, rule.parts[0]),
                        with(&values, rule.parts[1]),
                        decided + 1,
                    ));
                }
                (
                    None,
                    Answer::Example(Sample { shape: Shape::String(name), .. }),
                    Answer::Example(_),
                ) => {
                    return Ok(Step::Name(name));
                }
                _ => why = Answer::Unknown,
            }
        }
        Err(why)
    }
}
