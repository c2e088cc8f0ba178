//! E-mail addresses: RFC 5321's mailbox, with no display name.

use super::{AsciiSet, host};

const ATOM: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"!#$%&'*+-/=?^_`{|}~");
const MAX_LOCAL_PART: usize = 64;

pub fn is_email(text: &str) -> bool {
    let bytes = text.as_bytes();
    let local_part = if text.starts_with('"') { quoted_string(bytes) } else { dotted_atoms(bytes) };
    local_part.is_some_and(|end| {
        end <= MAX_LOCAL_PART && bytes.get(end) == Some(&b'@') && is_domain(&text[end + 1..])
    })
}

/// Returns the length of the unquoted local part at the start of `bytes`.
fn dotted_atoms(bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    loop {
        let end = Some(ATOM.skip(bytes, start)).filter(|&end| end > start)?;
        if bytes.get(end) != Some(&b'.') {
            return Some(end);
        }
        start = end + 1;
    }
}

/// Returns the length of the quoted local part at the start of `bytes`.
fn quoted_string(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match bytes[at..] {
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'!'..=b'~', ..] => 2,
            [b'\t' | b' '..=b'[' | b']'..=b'~', ..] => 1,
            _ => return None,
        };
    }
}

fn is_domain(domain: &str) -> bool {
    let Some(address) = domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return host::is_hostname(domain);
    };
    match address.split_at_checked(5) {
        Some((tag, address)) if tag.eq_ignore_ascii_case("IPv6:") => host::is_ipv6(address),
        _ => host::is_ipv4(address),
    }
}
