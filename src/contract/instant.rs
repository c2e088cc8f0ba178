//! Converts between a date's text on the wire and the moment that it stands for.

const MS_PER_DAY: i64 = 86_400_000;
/// An *era* is the 400 years after which the Gregorian calendar repeats. Years here start in March,
/// so that a leap day is the last day of its year.
const DAYS_PER_ERA: i64 = 146_097;
const DAYS_FROM_ERA_TO_1970: i64 = 719_468;
/// The length of `2030-01-31T12:00:00`.
const UP_TO_SECONDS: usize = 19;

#[derive(Debug, PartialEq)]
pub struct Instant<'a> {
    /// Milliseconds since the start of 1970 in UTC, as a JavaScript `Date` counts them.
    pub milliseconds: i64,
    /// The digits beyond the millisecond, without the zeros at their end.
    pub finer_digits: &'a str,
}

impl<'a> Instant<'a> {
    /// `text` must have the form of [`crate::schema::native::NativeType::Date`].
    pub fn parse(text: &'a str) -> Self {
        let number =
            |digits: &[u8]| digits.iter().fold(0, |n, digit| 10 * n + i64::from(digit & 15));
        let two = |at: usize| number(&text.as_bytes()[at..at + 2]);
        let (zone, minutes_ahead) = match text.len() - 1 {
            last if text.as_bytes()[last].is_ascii_alphabetic() => (last, 0),
            last => {
                let sign = if text.as_bytes()[last - 5] == b'-' { -1 } else { 1 };
                (last - 5, sign * (60 * two(last - 4) + two(last - 1)))
            }
        };
        let fraction = text.get(UP_TO_SECONDS + 1..zone).unwrap_or_default();
        let (thousandths, finer) = fraction.split_at(fraction.len().min(3));
        let thousandths = number(thousandths.as_bytes()) * [0, 100, 10, 1][thousandths.len()];
        let days = days_since_1970(100 * two(0) + two(2), two(5), two(8));
        let seconds = ((24 * days + two(11)) * 60 + two(14) - minutes_ahead) * 60 + two(17);
        Self {
            milliseconds: 1000 * seconds + thousandths,
            finer_digits: finer.trim_end_matches('0'),
        }
    }

    /// Whether `text` is spelled as [`Self::to_text`] spells a whole number of milliseconds.
    pub fn is_usual_spelling(text: &str) -> bool {
        matches!(text.as_bytes().get(10..), Some([b'T', rest @ .., b'Z']) if rest.len() == 12)
    }

    /// Returns the text that JavaScript's `toISOString` would write, with any finer digits added.
    /// Stored hashes depend on this spelling.
    pub fn to_text(&self) -> String {
        let (year, month, day) = date_of(self.milliseconds.div_euclid(MS_PER_DAY));
        let time = self.milliseconds.rem_euclid(MS_PER_DAY);
        let (sign, year_width) = match year {
            ..0 => ("-", 6),
            10_000.. => ("+", 6),
            _ => ("", 4),
        };
        let mut text = String::with_capacity(32);
        for (before, number, width) in [
            (sign, year.abs(), year_width),
            ("-", month, 2),
            ("-", day, 2),
            ("T", time / 3_600_000, 2),
            (":", time / 60_000 % 60, 2),
            (":", time / 1000 % 60, 2),
            (".", time % 1000, 3),
        ] {
            // `format!` would take several times as long as all the rest of encoding a date.
            let digit = |place| char::from(b'0' + (number as u32 / 10_u32.pow(place) % 10) as u8);
            text += before;
            text.extend((0..width).rev().map(digit));
        }
        text + self.finer_digits + "Z"
    }
}

fn days_before_year(year_of_era: i64) -> i64 {
    365 * year_of_era + year_of_era / 4 - year_of_era / 100
}

/// The months from March on have 31, 30, 31, 30 and 31 days, over and over.
fn days_before_month(months_since_march: i64) -> i64 {
    (153 * months_since_march + 2) / 5
}

fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let year = year - i64::from(month <= 2);
    let in_era = days_before_year(year.rem_euclid(400)) + days_before_month((month + 9) % 12);
    year.div_euclid(400) * DAYS_PER_ERA + in_era + day - 1 - DAYS_FROM_ERA_TO_1970
}

fn date_of(days_since_1970: i64) -> (i64, i64, i64) {
    let days = days_since_1970 + DAYS_FROM_ERA_TO_1970;
    let (era, day_of_era) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
    // Leap days can make this guess one year too late.
    let guess = (day_of_era / 365).min(399);
    let year_of_era = guess - i64::from(days_before_year(guess) > day_of_era);
    let day_of_year = day_of_era - days_before_year(year_of_era);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let month = (months_since_march + 2) % 12 + 1;
    let day = day_of_year - days_before_month(months_since_march) + 1;
    (400 * era + year_of_era + i64::from(month <= 2), month, day)
}

#[cfg(test)]
mod tests {
    use super::{Instant, MS_PER_DAY};

    #[test]
    fn every_spelling_of_a_moment_has_one_text() {
        for (written, milliseconds, text) in [
            ("1970-01-01T00:00:00Z", 0, "1970-01-01T00:00:00.000Z"),
            ("2030-01-31t12:00:00.5z", 1_896_091_200_500, "2030-01-31T12:00:00.500Z"),
            ("2030-01-31T12:00:00+05:30", 1_896_071_400_000, "2030-01-31T06:30:00.000Z"),
            ("2000-02-29T00:00:00.1230450Z", 951_782_400_123, "2000-02-29T00:00:00.123045Z"),
            ("1969-12-31T23:59:59.999000-00:00", -1, "1969-12-31T23:59:59.999Z"),
            ("0000-01-01T00:00:00+01:00", -62_167_222_800_000, "-000001-12-31T23:00:00.000Z"),
            ("9999-12-31T23:00:00-01:00", 253_402_300_800_000, "+010000-01-01T00:00:00.000Z"),
        ] {
            let instant = Instant::parse(written);
            assert_eq!((instant.milliseconds, instant.to_text()), (milliseconds, text.into()));
            assert!(!Instant::is_usual_spelling(written));
        }
    }

    #[test]
    fn each_day_of_an_era_is_read_as_it_is_written() {
        for day in -100..147_000 {
            let instant = Instant { milliseconds: day * MS_PER_DAY + 1, finer_digits: "" };
            let text = instant.to_text();
            assert!(Instant::is_usual_spelling(&text));
            assert_eq!(Instant::parse(&text), instant);
        }
    }
}
