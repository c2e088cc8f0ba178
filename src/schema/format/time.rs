//! Dates, times and durations, by RFC 3339.

use super::AsciiSet;

const MINUTES_IN_A_DAY: u32 = 24 * 60;

pub fn is_date(text: &str) -> bool {
    date(text.as_bytes()).is_some()
}

pub fn is_time(text: &str) -> bool {
    time(text.as_bytes()).is_some()
}

pub fn is_date_time(text: &str) -> bool {
    matches!(text.as_bytes().split_at_checked(10), Some((day, [b'T' | b't', rest @ ..]))
        if date(day).is_some() && time(rest).is_some())
}

/// The value of two digits, if it is at most `max`.
#[inline]
fn number(tens: u8, ones: u8, max: u32) -> Option<u32> {
    let [tens, ones] = [tens, ones].map(|digit| u32::from(digit.wrapping_sub(b'0')));
    Some(10 * tens + ones).filter(|&value| ones <= 9 && value <= max)
}

#[inline]
fn date(bytes: &[u8]) -> Option<()> {
    const DAYS: [u8; 13] = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let &[c1, c2, y1, y2, b'-', m1, m2, b'-', d1, d2] = bytes else { return None };
    let (century, year, month) = (number(c1, c2, 99)?, number(y1, y2, 99)?, number(m1, m2, 12)?);
    let day = number(d1, d2, DAYS[month as usize].into())?;
    let is_leap_year = || if year == 0 { century % 4 == 0 } else { year % 4 == 0 };
    (day > 0 && (100 * month + day != 229 || is_leap_year())).then_some(())
}

#[inline]
fn time(bytes: &[u8]) -> Option<()> {
    let minutes = |h1, h2, m1, m2| Some(60 * number(h1, h2, 23)? + number(m1, m2, 59)?);
    let &[h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] = bytes else { return None };
    let (local, second) = (minutes(h1, h2, m1, m2)?, number(s1, s2, 60)?);
    let fraction = match rest {
        [b'.', b'0'..=b'9', more @ ..] => {
            2 + more.iter().take_while(|b| b.is_ascii_digit()).count()
        }
        _ => 0,
    };
    let utc = match rest[fraction..] {
        [b'Z' | b'z'] => local,
        [b'+', h1, h2, b':', m1, m2] => local + MINUTES_IN_A_DAY - minutes(h1, h2, m1, m2)?,
        [b'-', h1, h2, b':', m1, m2] => local + minutes(h1, h2, m1, m2)?,
        _ => return None,
    };
    // A leap second is valid only in the last minute of a UTC day.
    (second < 60 || (utc + 1) % MINUTES_IN_A_DAY == 0).then_some(())
}

/// Checks a duration by RFC 3339, appendix A. Weeks cannot be combined with other units. The other
/// units must come in order, with none skipped between two that are present.
pub fn is_duration(text: &str) -> bool {
    let Some(amounts) = text.strip_prefix('P') else { return false };
    match amounts.split_once('T') {
        None => has_units(amounts, b"W") || has_units(amounts, b"YMD"),
        Some((date, time)) => {
            (date.is_empty() || has_units(date, b"YMD")) && has_units(time, b"HMS")
        }
    }
}

fn has_units(amounts: &str, units: &[u8]) -> bool {
    let bytes = amounts.as_bytes();
    let first = bytes.get(AsciiSet::DIGITS.skip(bytes, 0));
    let mut at = 0;
    for unit in units.iter().skip_while(|&unit| Some(unit) != first) {
        let end = AsciiSet::DIGITS.skip(bytes, at);
        if end == at || bytes.get(end) != Some(unit) {
            break;
        }
        at = end + 1;
    }
    at > 0 && at == bytes.len()
}
