//! The wire contract of `queue-contract`: every rule about bytes, JSON, versions and schemas.
//!
//! A message is copied onto a [`Tape`] and scanned once. A [`Contract`] then checks its version
//! and schema in place. From there it leaves as [`Canonical`] bytes for a broker, as a
//! [`Blueprint`] from which JavaScript builds the value, or as a [`Rejection`].

mod blueprint;
mod canonical;
#[cfg(feature = "compat")]
pub mod compat;
mod contract;
mod definition;
mod key;
mod report;
mod scan;
mod schema;
mod shape;
mod simd;
mod tape;
#[cfg(all(target_arch = "wasm32", not(feature = "compat")))]
mod wasm;

pub use blueprint::Blueprint;
pub use canonical::Canonical;
pub use contract::{Contract, Verdict};
pub use definition::{Definition, DefinitionError};
pub use report::{Code, Issue, Rejection};
pub use scan::{Fault, FaultKind, scan};
pub use tape::Tape;
