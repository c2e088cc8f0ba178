//! Host names and IP addresses.

use std::net::Ipv6Addr;

use super::{AsciiSet, idna};

const LABEL: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"-");

pub fn is_rfc_1034_hostname(text: &str) -> bool {
    all_labels(text.as_bytes(), |_| true)
}

/// Checks a host name for draft 7 and later. RFC 5891 reserves labels with hyphens in the third and
/// fourth positions for internationalized names.
pub fn is_hostname(text: &str) -> bool {
    all_labels(text.as_bytes(), |label| match label {
        [b'x', b'n', b'-', b'-', punycode @ ..] => idna::is_label(punycode),
        [_, _, b'-', b'-', ..] => false,
        _ => true,
    })
}

#[inline]
fn all_labels(name: &[u8], accepts: impl Fn(&[u8]) -> bool) -> bool {
    let mut start = 0;
    while name.len() <= 253 {
        let end = LABEL.skip(name, start);
        let label = &name[start..end];
        if matches!(label, [] | [b'-', ..] | [.., b'-']) || label.len() > 63 || !accepts(label) {
            break;
        }
        if name.get(end) != Some(&b'.') {
            return end == name.len();
        }
        start = end + 1;
    }
    false
}

pub fn is_ipv4(text: &str) -> bool {
    text.parse::<std::net::Ipv4Addr>().is_ok()
}

pub fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}
