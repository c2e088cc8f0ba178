//! Exact arithmetic on the values of `multipleOf`. As in the evaluator, a whole divisor means its
//! double, and any other divisor means the decimal as it is written.

/// `rest` × 2^`twos` × 5^`fives`, where `rest` has neither factor.
#[derive(Clone, Copy, PartialEq)]
pub struct Factors {
    rest: u64,
    twos: i32,
    fives: i32,
}

impl Factors {
    pub const ONE: Self = Self { rest: 1, twos: 0, fives: 0 };

    /// Factors a positive number.
    pub fn of(number: f64) -> Self {
        let mut factors = if number.fract() == 0.0 {
            let twos = (number.to_bits() >> 52) as i32 - 1075;
            Self { rest: (number.to_bits() & ((1 << 52) - 1)) | 1 << 52, twos, fives: 0 }
        } else {
            let text = number.to_string();
            let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
            let rest = text.replace('.', "").parse().expect("a double has at most 17 digits");
            Self { rest, twos: -decimals, fives: -decimals }
        };
        for (prime, power) in [(2, &mut factors.twos), (5, &mut factors.fives)] {
            while factors.rest.is_multiple_of(prime) {
                factors.rest /= prime;
                *power += 1;
            }
        }
        factors
    }

    pub fn is_whole(self) -> bool {
        Self::ONE.divides(self)
    }

    pub fn divides(self, other: Self) -> bool {
        other.rest.is_multiple_of(self.rest) && self.twos <= other.twos && self.fives <= other.fives
    }

    /// Returns the least common multiple. If that overflows, returns one of its divisors instead,
    /// which may lose a proof but cannot make a false one.
    pub fn common_multiple(self, other: Self) -> Self {
        let rest = (self.rest / gcd(self.rest, other.rest)).checked_mul(other.rest);
        let (twos, fives) = (self.twos.max(other.twos), self.fives.max(other.fives));
        Self { rest: rest.unwrap_or(self.rest), twos, fives }
    }

    /// Whether `times` gives the nearest double, or else a number far past the safe integers.
    pub fn is_exact(self) -> bool {
        self.decimal().is_some() || self.is_whole()
    }

    /// Multiplies by `count`, which must be a whole number.
    pub fn times(self, count: f64) -> f64 {
        let exactly = self.decimal().and_then(|(digits, exponent)| {
            let digits = i128::from(digits).checked_mul(count as i128)?;
            format!("{digits}e{exponent}").parse().ok()
        });
        let roughly = || self.rest as f64 * 5_f64.powi(self.fives) * 2_f64.powi(self.twos) * count;
        if count == 0.0 { 0.0 } else { exactly.unwrap_or_else(roughly) }
    }

    /// Returns the number as digits and a power of ten, or None if the digits do not fit in a
    /// `u64`.
    fn decimal(self) -> Option<(u64, i32)> {
        let tens = self.twos.min(self.fives);
        let twos = 2_u64.checked_pow((self.twos - tens) as u32)?;
        let fives = 5_u64.checked_pow((self.fives - tens) as u32)?;
        Some((self.rest.checked_mul(twos)?.checked_mul(fives)?, tens))
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
