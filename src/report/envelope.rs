//! Reports an envelope that cannot be opened.

use super::{Code, InvalidMessage, Issue, Report, Reporter};
use crate::contract::Contract;

const HINT: &str = "The message may have come without this envelope, or in another one.";

impl InvalidMessage {
    /// `pointer` comes from the envelope's description and not from the message, so it needs no
    /// masking.
    pub(crate) fn of_envelope(name: Option<&str>, pointer: &str, what: &str) -> Self {
        let (path, masked_path) = (pointer.into(), pointer.into());
        let issue = Issue { path, masked_path, ..Issue::of_message("envelope", what.into()) };
        let name = name.map_or("envelope".into(), |name| format!("{name} envelope"));
        Report::new(&name, Code::InvalidEnvelope, vec![issue], Some(HINT)).into()
    }

    pub(crate) fn of_oversized_envelope(contract: &Contract) -> Self {
        Reporter { contract }.too_large(contract.max_bytes as u64 + 1, "at least ").into()
    }
}
