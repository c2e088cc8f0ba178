//! Reports what the scanner found.

use super::{Code, InvalidMessage, Issue, Report, Reporter, hint, path};
use crate::json::{FaultKind, MAX_DEPTH, ScanFault, Tape};

impl Reporter<'_> {
    pub fn fault(self, tape: &Tape, fault: ScanFault) -> InvalidMessage {
        let offset = fault.offset;
        let syntax = |what: &str| {
            (Code::MalformedJson, "syntax", format!("is not JSON: {what} at byte {offset}"))
        };
        let (code, keyword, message) = match fault.kind {
            FaultKind::InvalidUtf8 => {
                (Code::InvalidUtf8, "encoding", format!("is not valid UTF-8 at byte {offset}"))
            }
            FaultKind::LoneSurrogate => {
                (Code::InvalidUtf8, "encoding", "holds half of a surrogate pair".into())
            }
            FaultKind::UnexpectedEnd => syntax("the text ends too early,"),
            FaultKind::ExpectedValue => syntax("expected a value"),
            FaultKind::ExpectedKey => syntax("expected a key in double quotes"),
            FaultKind::ExpectedColon => syntax("expected a colon"),
            FaultKind::ExpectedComma => syntax("expected a comma or a closing bracket"),
            FaultKind::TrailingText => syntax("more text follows the value"),
            FaultKind::InvalidNumber => syntax("a number is misspelled"),
            FaultKind::InvalidEscape => syntax("an escape is invalid"),
            FaultKind::ControlCharacter => syntax("a control character is not escaped"),
            FaultKind::DuplicateKey => {
                (Code::DuplicateKey, "duplicateKey", "appears twice in one object".into())
            }
            FaultKind::UnsafeInteger => {
                (Code::UnsafeNumber, "number", "is an integer beyond ±(2^53 - 1)".into())
            }
            FaultKind::NumberOverflow => {
                (Code::UnsafeNumber, "number", "is too large for a double".into())
            }
            FaultKind::TooDeep => {
                (Code::TooDeep, "depth", format!("is nested in more than {MAX_DEPTH} containers"))
            }
        };
        let mut place = tape.node(fault.token);
        // A string that no colon follows may be a value and not a key. Errors never quote values,
        // so the path stops at the enclosing object.
        if fault.kind == FaultKind::ExpectedColon {
            place = path::holder(place).unwrap_or(place);
        }
        let issue = Issue { offset, ..self.issue(place, None, keyword, message) };
        let report = self.report(code, vec![issue], hint::for_fault(tape.message(), fault));
        Report { offset: Some(offset), ..report }.into()
    }
}
