//! JSON as bytes, and the tape of tokens that stands for it. Nothing here knows of schemas.
//!
//! A received body reaches a tape through [`scan`], and a JavaScript value through `flat`.

mod canonical;
#[cfg(all(target_arch = "wasm32", not(feature = "compat")))]
pub(crate) mod flat;
mod key;
mod output;
mod scan;
pub(crate) mod shape;
mod simd;
mod tape;
#[cfg(all(target_arch = "wasm32", not(feature = "compat")))]
pub(crate) mod utf16;

pub use canonical::Canonical;
pub(crate) use key::{Key, escape_segment, fingerprint};
pub(crate) use scan::{BOM, MAX_DEPTH};
pub use scan::{Fault, FaultKind, scan};
pub use tape::Tape;
pub(crate) use tape::{Kind, Node};
