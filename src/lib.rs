//! The wire contract of `queue-contract`: every rule about bytes, JSON, versions and schemas.
//!
//! A [`Contract`] is compiled from the same file that a Node.js service exports. A producer then
//! calls [`encode_for_publish`], and a consumer [`decode_for_consume`].
//!
//! ```
//! use queue_contract::{Code, Contract, decode_for_consume, encode_for_publish};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Debug, PartialEq, Serialize, Deserialize)]
//! struct Invoice {
//!     id: String,
//!     cents: i64,
//! }
//!
//! let contract = Contract::from_json(
//!     r#"{
//!       "name": "invoice",
//!       "schema": { "properties": { "cents": { "minimum": 1 } }, "required": ["id", "cents"] }
//!     }"#,
//! )?;
//!
//! let invoice = Invoice { id: "in_1".into(), cents: 1999 };
//! let body = encode_for_publish(&invoice, &contract)?;
//! assert_eq!(body, br#"{"cents":1999,"id":"in_1"}"#);
//! assert_eq!(decode_for_consume::<Invoice>(&body, &contract)?, invoice);
//!
//! let refused = decode_for_consume::<Invoice>(br#"{"id":"in_2","cents":0}"#, &contract).unwrap_err();
//! assert_eq!(refused.code, Code::SchemaViolation);
//! assert_eq!(refused.to_string(), "invoice: /cents must be at least 1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For many messages, keep a [`Codec`] in each thread. Dates and big integers are strings here, in
//! the form that docs/wire-format.md gives. A rule that only a schema library's code can check, such
//! as zod's `refine`, is not in the file, and so is not checked.
//!
//! The modules depend one way: `json`, `pattern`, `schema`, `contract`, `report`, `envelope`, and
//! then the ways in: `codec` for Rust, `wasm` for JavaScript, `host` for other languages, and `compat`.
//! Each uses only those before it, and `embedded`
//! and `hashed`.

// The inner modules also serve `wasm`, so only a build that has it can tell what is unused.
#![cfg_attr(
    any(not(target_os = "unknown"), feature = "compat", feature = "host"),
    allow(dead_code, unused_imports)
)]

mod codec;
#[cfg(feature = "compat")]
pub mod compat;
mod contract;
mod embedded;
mod envelope;
mod hashed;
#[cfg(feature = "host")]
pub mod host;
mod json;
mod pattern;
mod report;
mod schema;
#[cfg(all(target_arch = "wasm32", feature = "javascript", not(feature = "compat")))]
mod wasm;

pub use codec::{Checked, Codec, decode_for_consume, encode_for_publish};
pub use contract::{Contract, DefinitionError};
pub use envelope::{Envelope, Opened};
pub use report::{Code, FieldSize, InvalidMessage, Issue, Report};
