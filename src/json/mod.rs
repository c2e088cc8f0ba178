//! JSON as bytes, and the tape of tokens that stands for it. Nothing here knows of schemas.

mod canonical;
pub mod key;
pub mod output;
pub mod rfc4648;
pub mod scan;
pub mod shape;
pub mod simd;
pub mod sort;
pub mod tape;

pub use canonical::Canonical;
pub use key::{Key, escape_segment, fingerprint};
pub use scan::{BOM, Fault, FaultKind, MAX_DEPTH, scan};
pub use tape::{Kind, Node, Tape};
