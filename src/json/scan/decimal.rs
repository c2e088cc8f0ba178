//! Converts a decimal of up to 19 digits to the nearest double. Coordinates and embeddings are
//! typical of such numbers.

/// Entry `n` is `(bits, shift)`, where `bits` / 2^`shift` is 10^-n truncated to 64 significant
/// bits.
static INVERSE_POWERS: [(u64, u32); 28] = {
    let mut table = [(1 << 63, 63); 28];
    let mut n = 1;
    while n < table.len() {
        let fives = 5_u128.pow(n as u32);
        let shift = 63 + (128 - fives.leading_zeros());
        table[n] = (((1 << shift) / fives) as u64, shift + n as u32);
        n += 1;
    }
    table
};

/// Returns the double nearest to `digits` / 10^`decimals`. Returns None if the caller must use a
/// slower method, as when 64 bits do not show which way to round.
///
/// This is the first step of the Eisel-Lemire algorithm. The standard library offers that algorithm
/// only for text, and so would read the digits a second time.
#[inline(always)]
pub fn nearest(digits: u64, decimals: usize) -> Option<f64> {
    let &(power, shift) = INVERSE_POWERS.get(decimals).filter(|_| digits != 0)?;
    let zeros = digits.leading_zeros();
    let product = high_product(digits << zeros, power);
    // The exact product exceeds this one by less than 2. Both therefore round the same way, unless
    // the low bits are next to a rounding boundary.
    if matches!(product & 0x1FF, 0 | 0x1FF) {
        return None;
    }
    let dropped = 10 + (product >> 63) as u32;
    let mantissa = ((product >> (dropped - 1)) + 1) >> 1;
    let exponent = 1075 + 64 + dropped - zeros - shift;
    // The mantissa's leading bit adds one to the exponent, or two if rounding has carried.
    Some(f64::from_bits((u64::from(exponent - 1) << 52) + mantissa))
}

/// Returns the high 64 bits of a 128-bit product. WebAssembly has no instruction for this, and
/// multiplying `u128`s would compile to a function call.
#[inline(always)]
fn high_product(a: u64, b: u64) -> u64 {
    let halves = |number: u64| (number >> 32, number & 0xFFFF_FFFF);
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let (carried, middle) = halves(a_high * b_low + ((a_low * b_low) >> 32));
    a_high * b_high + carried + ((a_low * b_high + middle) >> 32)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn it_agrees_with_the_standard_library_and_nearly_always_answers() {
        let (mut state, mut answered) = (1_u64, 0);
        for round in 0..200_000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            // Some inputs lie next to a half-way point between two doubles, or just below a power
            // of two.
            let digits = match round % 8 {
                0 => (state | 1 << 63) & !0x7FF | (0x3FF + state % 3),
                1 => u64::MAX - state % 5000,
                _ => state >> (round % 13),
            };
            let decimals = if round % 16 < 2 { 0 } else { (state >> 40) as usize % 28 };
            let Some(found) = nearest(digits, decimals) else { continue };
            assert_eq!(found, format!("{digits}e-{decimals}").parse::<f64>().unwrap());
            answered += 1;
        }
        assert!(answered > 170_000);
    }
}
