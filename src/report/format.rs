//! Recognises the usual ways in which a producer gets a format nearly right.

use crate::json::Tape;
use crate::schema::{BrokenRule, Violation};

pub struct Misspelling {
    pub cause: &'static str,
    pub cure: &'static str,
}

pub fn misspelling(
    tape: &Tape,
    Violation { token, rule, in_name }: Violation,
) -> Option<Misspelling> {
    let (BrokenRule::Format(name) | BrokenRule::Pattern { stands_for: Some(name), .. }) = rule
    else {
        return None;
    };
    let text = tape.node(token).as_str().filter(|_| !in_name)?;
    let (cause, cure) = match name {
        "date-time" => date_time(text.as_bytes())?,
        "duration" if skips_a_unit(text) => (
            "it skips a unit, or has a fraction or a sign",
            "RFC 3339 allows less than ISO 8601 does. Write each unit between the first and the last, \
             as in PT1H0M5S, or replace the format by a pattern. pydantic can send seconds instead, \
             with ser_json_timedelta='float'.",
        ),
        "email" if text.contains('<') && text.ends_with('>') => {
            ("it has a display name", "Send the address alone, and the name in a field of its own.")
        }
        _ => return None,
    };
    Some(Misspelling { cause, cure })
}

fn date_time(text: &[u8]) -> Option<(&'static str, &'static str)> {
    let (date, rest) = text.split_at_checked(10)?;
    let [_, _, _, _, b'-', _, _, b'-', _, _] = date else { return None };
    let Some((separator, time)) = rest.split_first() else {
        return Some(("it has no time", "Send a time and a zone too, as in 2030-01-31T00:00:00Z."));
    };
    let is_clock = |byte: &&u8| byte.is_ascii_digit() || b":.".contains(byte);
    let (clock, zone) = time.split_at(time.iter().take_while(is_clock).count());
    Some(match (separator, zone) {
        (b' ', _) => (
            "it has a space in place of the T",
            "Write it as 2030-01-31T12:00:00Z. In Python, call isoformat() and not str().",
        ),
        (b'T' | b't', []) => (
            "it has no time zone",
            "End it with Z or an offset. In Python, use an aware datetime, such as datetime.now(UTC).",
        ),
        (b'T' | b't', [b'+' | b'-', _, _] | [b'+' | b'-', _, _, _, _]) => (
            "its offset has no colon and minutes",
            "Write the offset as +00:00, or send UTC with a Z.",
        ),
        (b'T' | b't', _) if clock.len() == "12:00".len() => {
            ("it has no seconds", "Write it as 2030-01-31T12:00:00Z.")
        }
        _ => return None,
    })
}

/// Whether a text that RFC 3339 refuses looks like an ISO 8601 duration.
fn skips_a_unit(text: &str) -> bool {
    let amounts = text.trim_start_matches(['-', '+']).strip_prefix('P').unwrap_or_default();
    amounts.ends_with(['Y', 'M', 'W', 'D', 'H', 'S'])
        && amounts.contains(|c: char| c.is_ascii_digit())
        && amounts.bytes().all(|byte| byte.is_ascii_digit() || b".,YMWDTHS".contains(&byte))
}
