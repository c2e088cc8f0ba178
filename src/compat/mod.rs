//! Decides in which order a changed contract can be deployed.
//!
//! While a change rolls out, old producers meet new consumers, and new producers meet old
//! consumers. Each of these two directions counts as safe only if that is proved. An example
//! message only illustrates a finding, and is run through both real contracts before it is shown.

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

use crate::contract::{ContractDefinition, DefinitionError};
use budget::ProofBudget;
use direction::DirectionCheck;
use prover::Prover;
use sets::Sets;
use side::ContractSide;

/// These budgets keep a check under a second, apart from work that is proportional to the size of
/// the two files.
const STEPS_TO_PREPARE: usize = 2_000_000;
const STEPS_PER_DIRECTION: usize = 10_000_000;

/// The order in which producers and consumers can safely move to the proposed contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeployOrder {
    /// Either side may be deployed first.
    Any,
    /// Old consumers may refuse what new producers publish, so deploy every consumer first.
    ConsumersFirst,
    /// New consumers may refuse what old producers publish. Deploy every producer first, and let
    /// the old messages drain.
    ProducersFirst,
    /// No order is proved safe.
    None,
}

/// Which consumers a finding affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breaks {
    /// Old consumers would refuse what new producers publish.
    OldConsumers,
    /// New consumers would refuse what old producers publish.
    NewConsumers,
    /// The change is unsafe in either order.
    Both,
}

/// The kind of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FindingCode {
    /// One contract may publish a message that the other's schema refuses.
    SchemaViolation,
    /// One contract may publish a version that the other does not have.
    UnsupportedVersion,
    /// One contract may publish more bytes than the other accepts.
    MessageTooLarge,
    /// The idempotency key changes, so a job could run twice.
    KeyChanged,
    /// The proposed contract lacks a name under which jobs are recorded.
    Renamed,
    /// Messages still pass, but would be treated differently, as when a default changes.
    MeaningChanged,
    /// The change could not be proved safe, so it counts as breaking.
    Unproven,
}

/// One reason why a change is not safe in every order.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub code: FindingCode,
    pub breaks: Breaks,
    /// The version concerned. None if the finding concerns the whole contract, or if the contract
    /// has no versions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// A JSON Pointer to the field concerned. It is empty for the whole message.
    pub path: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<&'static str>,
    /// A message that one contract publishes and the other refuses, if one was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Box<RawValue>>,
}

/// The result of [`check`]. `findings` is empty exactly when the order is [`DeployOrder::Any`].
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compatibility {
    pub deploy_order: DeployOrder,
    pub findings: Vec<Finding>,
}

/// Compares the deployed contract file with a proposed one. Whatever cannot be proved safe within a
/// fixed budget of work is reported as [`FindingCode::Unproven`].
///
/// # Errors
///
/// If either file is not a valid contract.
pub fn check(deployed: &str, proposed: &str) -> Result<Compatibility, DefinitionError> {
    let (deployed, proposed) =
        (&ContractDefinition::parse(deployed)?, &ContractDefinition::parse(proposed)?);
    let (mut sets, mut budget) = (Sets::new(), ProofBudget::new(STEPS_TO_PREPARE));
    let mut old = ContractSide::new("deployed", deployed, &mut sets, &mut budget)?;
    let mut new = ContractSide::new("proposed", proposed, &mut sets, &mut budget)?;
    let merged = sets.merge(&mut ProofBudget::new(STEPS_TO_PREPARE));
    old.rename_sets(&merged);
    new.rename_sets(&merged);

    let prover = &mut Prover::new(sets, deployed.max_bytes.max(proposed.max_bytes));
    prover.budget = ProofBudget::new(STEPS_TO_PREPARE);
    let mut findings = jobs::findings(&old, &new, prover);
    for (sender, receiver, breaks) in
        [(&new, &old, Breaks::OldConsumers), (&old, &new, Breaks::NewConsumers)]
    {
        prover.budget = ProofBudget::new(STEPS_PER_DIRECTION);
        findings.extend(DirectionCheck { sender, receiver, breaks, prover }.findings());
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
