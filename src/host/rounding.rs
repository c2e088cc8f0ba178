//! Finds the numbers in a host's raw JSON that would lose digits when they are read as doubles.

use crate::json::output::spell;
use crate::json::scan::number::is_unsafe_integer;

/// Whether publishing `json` would change the value of a number that has a fraction or an exponent.
/// Unsafe integers and numbers that overflow are left out, since they have refusals of their own.
pub fn rounds_a_number(json: &[u8]) -> bool {
    let mut at = 0;
    while let Some(&byte) = json.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while let Some(&byte) = json.get(at).filter(|&&byte| byte != b'"') {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            at += 1;
        } else if byte.is_ascii_digit() {
            at += json[at..].iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
            if str::from_utf8(&json[start..at]).is_ok_and(is_rounded) {
                return true;
            }
        }
    }
    false
}

fn is_rounded(number: &str) -> bool {
    // A double keeps any 15 digits, unless an exponent makes the number too small.
    let may_round = number.contains(['e', 'E']) || number.len() > 16 && number.contains('.');
    // Rust's own formatting will not do here. If two spellings are equally near to a double, it
    // picks another one than the canonical writer does.
    let changes = |double: f64| {
        double.is_finite()
            && !is_unsafe_integer(double)
            && significant_digits(&spell(double)) != significant_digits(number)
    };
    may_round && number.parse().is_ok_and(changes)
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace('.', "").trim_matches('0').into()
}
