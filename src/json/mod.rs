//! Reads JSON into a tape of tokens, and writes canonical JSON. Nothing here knows about schemas.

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
pub use scan::{BOM, FaultKind, MAX_DEPTH, ScanFault, scan};
pub use tape::{Tape, TapeNode, TokenKind};
