//! The labels of a host name that start with `xn--`: Punycode (RFC 3492) for characters that
//! RFC 5892 allows.

use std::sync::LazyLock;

use crate::pattern::{CharSet, property};

static MARKS: LazyLock<CharSet> = LazyLock::new(|| categories(&["M"]));
static LETTERS_AND_DIGITS: LazyLock<CharSet> =
    LazyLock::new(|| categories(&["L", "Mn", "Mc", "Nd"]));

/// The characters that a zero width joiner may follow.
const VIRAMAS: [u32; 50] = [
    0x94D, 0x9CD, 0xA4D, 0xACD, 0xB4D, 0xBCD, 0xC4D, 0xCCD, 0xD4D, 0xDCA, 0xE3A, 0xF84, 0x1039,
    0x1714, 0x1734, 0x17D2, 0x1A60, 0x1B44, 0x1BAA, 0x1BF2, 0x1BF3, 0x2D7F, 0xA806, 0xA8C4, 0xA953,
    0xABED, 0x10A3F, 0x11046, 0x1107F, 0x110B9, 0x11133, 0x111C0, 0x11235, 0x112EA, 0x1134D,
    0x11442, 0x114C2, 0x115BF, 0x1163F, 0x116B6, 0x1172B, 0x11839, 0x119E0, 0x11A34, 0x11A47,
    0x11A99, 0x11C3F, 0x11D44, 0x11D45, 0x11D97,
];

fn categories(names: &[&str]) -> CharSet {
    let sets = names.iter().map(|name| property(name).expect("it is in the table"));
    CharSet::new(sets.flat_map(|set| set.ranges().to_vec()).collect())
}

pub fn is_label(punycode: &[u8]) -> bool {
    decode(punycode).is_some_and(|label| {
        !label.first().is_some_and(|&first| MARKS.contains(first))
            && (0..label.len()).all(|at| is_allowed(&label, at))
    })
}

/// Whether RFC 5892 allows the character at `at`. Its section 2.6 lists the exceptions, and its
/// appendix A has the rules that depend on neighbouring characters.
fn is_allowed(label: &[char], at: usize) -> bool {
    let (before, after) = (label[..at].last().copied(), label.get(at + 1).copied());
    let has = |wanted: fn(&char) -> bool| label.iter().any(wanted);
    match label[at] {
        '\0'..='\x7F' | '\u{6FD}' | '\u{6FE}' | '\u{F0B}' | '\u{200C}' | '\u{3007}' => true,
        '\u{640}' | '\u{7FA}' | '\u{302E}' | '\u{302F}' | '\u{3031}'..='\u{3035}' | '\u{303B}' => {
            false
        }
        '\u{200D}' => before.is_some_and(|before| VIRAMAS.contains(&before.into())),
        '\u{B7}' => before == Some('l') && after == Some('l'),
        '\u{375}' => matches!(after, Some('\u{370}'..='\u{3FF}')),
        '\u{5F3}' | '\u{5F4}' => matches!(before, Some('\u{590}'..='\u{5FF}')),
        '\u{660}'..='\u{669}' => !has(|other| matches!(other, '\u{6F0}'..='\u{6F9}')),
        '\u{30FB}' => has(is_japanese),
        other => is_japanese(&other) || LETTERS_AND_DIGITS.contains(other),
    }
}

fn is_japanese(character: &char) -> bool {
    matches!(character, '\u{3040}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{4E00}'..='\u{9FFF}')
}

/// Decodes Punycode by RFC 3492, section 6.2. The constants are those of section 5.
fn decode(punycode: &[u8]) -> Option<Vec<char>> {
    let (plain, insertions) = match punycode.iter().rposition(|&byte| byte == b'-') {
        Some(hyphen @ 1..) => (&punycode[..hyphen], &punycode[hyphen + 1..]),
        _ => (&[][..], punycode),
    };
    let mut label: Vec<char> = plain.iter().map(|&byte| byte.into()).collect();
    let mut digits =
        insertions.iter().map(|&byte| Some((char::from(byte).to_digit(36)? + 26) % 36));
    let (mut code_point, mut place, mut bias, mut damping) = (128_u32, 0_u32, 72, 700);
    while digits.len() > 0 {
        let (mut delta, mut weight) = (0_u32, 1_u32);
        for level in (36_u32..).step_by(36) {
            let digit = digits.next()??;
            delta = delta.checked_add(digit.checked_mul(weight)?)?;
            let threshold = level.saturating_sub(bias).clamp(1, 26);
            if digit < threshold {
                break;
            }
            weight = weight.checked_mul(36 - threshold)?;
        }
        let places = label.len() as u32 + 1;
        place = place.checked_add(delta)?;
        code_point = code_point.checked_add(place / places)?;
        label.insert((place % places) as usize, char::from_u32(code_point)?);
        place = place % places + 1;
        (bias, damping) = (next_bias(delta / damping, places), 2);
    }
    Some(label)
}

fn next_bias(damped: u32, places: u32) -> u32 {
    let (mut delta, mut bias) = (damped + damped / places, 0);
    while delta > 455 {
        (delta, bias) = (delta / 35, bias + 36);
    }
    bias + 36 * delta / (delta + 38)
}
