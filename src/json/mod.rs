//! JSON as bytes: the scanner, the tape that it fills, and the two ways off the tape. Nothing here
//! knows of schemas.

mod build_plan;
mod canonical;
mod key;
mod scan;
pub(crate) mod shape;
mod simd;
mod tape;

pub use build_plan::BuildPlan;
pub use canonical::Canonical;
pub(crate) use key::{Key, escape_segment};
pub(crate) use scan::{BOM, MAX_DEPTH};
pub use scan::{Fault, FaultKind, scan};
pub use tape::Tape;
pub(crate) use tape::{Elements, Kind, Members, Node, Token};
