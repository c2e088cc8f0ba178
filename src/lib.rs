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
//! the form that docs/reference/wire-format.md gives. A rule that only a schema library's code can
//! check, such as zod's `refine`, is not in the contract file, and so is not checked.
//!
//! # Reading the source
//!
//! The modules form layers, in this order: `json`, `pattern`, `schema`, `contract`, `report` and
//! `envelope`. Above them are the entry points: `codec` for Rust, `wasm` for JavaScript, `host` for
//! other languages, and `compat` for comparing two contracts. A module uses only the layers before
//! its own, plus `embedded` and `hashed`.
//!
//! These terms recur in the comments:
//!
//! - The *tape* is a scanned message: its bytes, and a flat list of tokens.
//! - A *shape* is a list of object keys that has been seen often enough to be remembered.
//! - A *host* is the language that calls this crate: JavaScript, Python or Go.
//! - A *native value* is a date or a big integer. It is a string on the wire, and has a type of its
//!   own in the host.
//! - A *schema library* is a package such as zod, from which a contract's schema was exported.
//! - A *step* is the unit in which a budget counts work. Budgets do not count time, so that a
//!   verdict is the same on every machine.

// Some code in the inner modules is used only by `wasm`. A build without `wasm` would report that
// code as unused.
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
