//! The wire contract of `queue-contract`: every rule about bytes, JSON, versions and schemas.
//!
//! A message is copied onto a [`Tape`] and scanned once. A [`Contract`] then checks its version
//! and schema in place. From there it leaves as [`Canonical`] bytes for a broker, as the
//! tokens from which JavaScript builds the value, or as a [`Refusal`], which
//! [`Rejection::new`] puts into words.
//!
//! The modules depend one way: `json`, `schema`, `contract`, `report`, `compat`, `wasm`. Each uses
//! only those before it.

#[cfg(feature = "compat")]
pub mod compat;
mod contract;
mod json;
mod pattern;
mod report;
mod schema;
#[cfg(all(target_arch = "wasm32", not(feature = "compat")))]
mod wasm;

pub use contract::{
    Contract, Definition, DefinitionError, Envelope, EnvelopeFault, Opened, Refusal, Verdict,
};
pub use json::{Canonical, Fault, FaultKind, Tape, scan};
pub use report::{Code, Issue, Rejection, field_sizes};
pub use schema::Draft;
