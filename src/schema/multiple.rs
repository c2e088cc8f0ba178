//! Checks `multipleOf` on numbers as they are written in decimal. So 19.99 is a multiple of 0.01,
//! although the same is not true of their doubles.

/// Two different decimals of up to 15 digits never share a double.
const MOST_EXACT: f64 = 1e15;

pub struct Divisor {
    pub value: f64,
    /// The divisor as a decimal, or None if it is a whole number.
    fraction: Option<Decimal>,
    /// The power of ten that makes the divisor whole, and the resulting integer. None if either is
    /// too large to be exact.
    scaled: Option<(f64, u64)>,
}

/// `digits` times ten to the `exponent`. The last digit is not 0.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u64,
    exponent: i32,
}

impl Divisor {
    pub fn new(value: f64) -> Self {
        let fraction = (value.fract() != 0.0).then(|| Decimal::of(value));
        let scaled = match fraction {
            Some(Decimal { digits, exponent }) => {
                10_u64.checked_pow(exponent.unsigned_abs()).map(|scale| (scale as f64, digits))
            }
            None => (1.0..MOST_EXACT).contains(&value).then_some((1.0, value as u64)),
        };
        Self { value, fraction, scaled }
    }

    /// A fast path for [`Self::divides`]. Returns None if the number or the divisor has too many
    /// digits.
    #[inline]
    pub fn divides_quickly(&self, number: f64) -> Option<bool> {
        let (scale, divisor) = self.scaled?;
        let whole = (number.abs() * scale).round_ties_even();
        (whole < MOST_EXACT)
            .then(|| whole / scale == number.abs() && (whole as u64).is_multiple_of(divisor))
    }

    /// Like [`Self::divides`], for the digits of a big integer. It shifts the digits by the
    /// divisor's power of ten, and then does long division.
    #[cold]
    pub fn divides_digits(&self, digits: &str) -> bool {
        let Decimal { digits: divisor, exponent } = Decimal::of(self.value);
        let zeros = "0".repeat(exponent.unsigned_abs() as usize);
        let scaled = match exponent {
            ..0 => Some([digits, &zeros].concat()),
            _ => digits.strip_suffix(&zeros).map(String::from),
        };
        let step = |rest: u64, digit: u8| (10 * rest + u64::from(digit - b'0')) % divisor;
        scaled.is_some_and(|it| it.bytes().filter(u8::is_ascii_digit).fold(0, step) == 0)
    }

    pub fn divides(&self, number: f64) -> bool {
        let Some(divisor) = self.fraction.filter(|_| number != 0.0) else {
            return number % self.value == 0.0;
        };
        let number = Decimal::of(number);
        let Ok(tens) = u32::try_from(number.exponent - divisor.exponent) else { return false };
        // The number has `tens` more factors of ten than the divisor. They cancel up to that many
        // of the divisor's factors of two, and of five.
        let mut rest = divisor.digits >> divisor.digits.trailing_zeros().min(tens);
        for _ in 0..tens {
            if !rest.is_multiple_of(5) {
                break;
            }
            rest /= 5;
        }
        number.digits.is_multiple_of(rest)
    }
}

impl Decimal {
    /// Returns the shortest decimal that reads back as `number`, without its sign. `number` must
    /// not be 0.
    fn of(number: f64) -> Self {
        let text = crate::json::output::spell(number.abs());
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let point = mantissa.find('.').unwrap_or(mantissa.len());
        let significant = mantissa.trim_end_matches('0');
        let digits = significant.bytes().filter(u8::is_ascii_digit);
        let last_place = point as i32 - digits.clone().count() as i32;
        Self {
            digits: digits.fold(0, |all, digit| all * 10 + u64::from(digit - b'0')),
            exponent: exponent.parse::<i32>().unwrap_or_default() + last_place,
        }
    }
}
