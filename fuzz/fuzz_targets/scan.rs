//! Any bytes, through the scanner and all that reads its tape. docs/architecture.md has the command.
#![no_main]

#[path = "../../tests/properties/oracle.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|body: &[u8]| oracle::agrees_with_serde_json(body));
