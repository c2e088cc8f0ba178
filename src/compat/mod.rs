//! Decides in which order a changed contract can be deployed.
//!
//! While a change rolls out, each contract's producers meet the other's consumers. A direction is
//! safe only if that is proved. Examples merely illustrate, and each is run through both contracts.

mod budget;
mod direction;
mod jobs;
mod library;
mod prover;
mod sets;
mod side;
#[cfg(test)]
mod tests;
#[cfg(target_os = "unknown")]
mod wasm;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::contract::{Definition, DefinitionError};
use budget::Budget;
use direction::Direction;
use prover::Prover;
use sets::Sets;
use side::Side;

/// Beyond what grows in proportion to the two files, these bound a check to under a second.
const STEPS_TO_PREPARE: usize = 2_000_000;
const STEPS_PER_DIRECTION: usize = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeployOrder {
    Any,
    ConsumersFirst,
    ProducersFirst,
    None,
}

/// Whose work a finding breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breaks {
    /// They would refuse what new producers publish.
    OldConsumers,
    /// They would refuse what old producers publish.
    NewConsumers,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FindingCode {
    SchemaViolation,
    UnsupportedVersion,
    MessageTooLarge,
    KeyChanged,
    Renamed,
    MeaningChanged,
    Unproven,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub code: FindingCode,
    pub breaks: Breaks,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    pub path: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Box<RawValue>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compatibility {
    pub deploy_order: DeployOrder,
    pub findings: Vec<Finding>,
}

/// Compares two contract files.
pub fn check(deployed: &str, proposed: &str) -> Result<Compatibility, DefinitionError> {
    let (deployed, proposed) = (&Definition::parse(deployed)?, &Definition::parse(proposed)?);
    let (mut sets, mut budget) = (Sets::new(), Budget::new(STEPS_TO_PREPARE));
    let mut old = Side::new("deployed", deployed, &mut sets, &mut budget)?;
    let mut new = Side::new("proposed", proposed, &mut sets, &mut budget)?;
    let merged = sets.merge(&mut Budget::new(STEPS_TO_PREPARE));
    old.rename_sets(&merged);
    new.rename_sets(&merged);

    let prover = &mut Prover::new(sets, deployed.max_bytes.max(proposed.max_bytes));
    prover.budget = Budget::new(STEPS_TO_PREPARE);
    let mut findings = jobs::findings(&old, &new, prover);
    for (sender, receiver, breaks) in
        [(&new, &old, Breaks::OldConsumers), (&old, &new, Breaks::NewConsumers)]
    {
        prover.budget = Budget::new(STEPS_PER_DIRECTION);
        findings.extend(Direction { sender, receiver, breaks, prover }.findings());
    }

    let broken =
        |side| findings.iter().any(|finding| [side, Breaks::Both].contains(&finding.breaks));
    let deploy_order = match (broken(Breaks::OldConsumers), broken(Breaks::NewConsumers)) {
        (false, false) => DeployOrder::Any,
        (true, false) => DeployOrder::ConsumersFirst,
        (false, true) => DeployOrder::ProducersFirst,
        (true, true) => DeployOrder::None,
    };
    Ok(Compatibility { deploy_order, findings })
}
