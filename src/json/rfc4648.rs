//! Strict decoders for base 16, base 32 and base 64 (RFC 4648). A library with all five alphabets
//! would add 34 KB to the WebAssembly module.

#[derive(Clone, Copy)]
pub struct Encoding(&'static [u8]);

pub const BASE16: Encoding = Encoding(b"0123456789ABCDEF");
pub const BASE32: Encoding = Encoding(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567");
pub const BASE32HEX: Encoding = Encoding(b"0123456789ABCDEFGHIJKLMNOPQRSTUV");
pub const BASE64: Encoding =
    Encoding(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
pub const BASE64URL: Encoding =
    Encoding(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

impl Encoding {
    /// Returns None unless the text is properly padded and the unused bits of each block are zero.
    pub fn decode(self, text: &[u8]) -> Option<Vec<u8>> {
        let bits = self.0.len().ilog2();
        let mut values = [u8::MAX; 256];
        for (value, &symbol) in (0..).zip(self.0) {
            values[usize::from(symbol)] = value;
            if bits == 4 {
                values[usize::from(symbol.to_ascii_lowercase())] = value;
            }
        }
        let block_length = 8 >> bits.trailing_zeros();
        let mut bytes = Vec::with_capacity(text.len());
        for block in text.chunks(block_length) {
            let symbols = block.iter().rposition(|&symbol| symbol != b'=')? + 1;
            let (count, spare) = (symbols as u32 * bits / 8, symbols as u32 * bits % 8);
            let mut number = 0;
            for &symbol in &block[..symbols] {
                let value = Some(values[usize::from(symbol)]).filter(|&it| it != u8::MAX)?;
                number = number << bits | u64::from(value);
            }
            if block.len() < block_length || spare >= bits || number & ((1 << spare) - 1) != 0 {
                return None;
            }
            bytes.extend((0..count).rev().map(|byte| (number >> (spare + 8 * byte)) as u8));
        }
        Some(bytes)
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 20_000, ..Config::default() })]

        #[test]
        fn it_reads_what_data_encoding_does(text in "([AQE048a/_]{0,8}={0,6}){1,2}") {
            for (ours, theirs) in [
                (super::BASE16, data_encoding::HEXUPPER_PERMISSIVE),
                (super::BASE32, data_encoding::BASE32),
                (super::BASE32HEX, data_encoding::BASE32HEX),
                (super::BASE64, data_encoding::BASE64),
                (super::BASE64URL, data_encoding::BASE64URL),
            ] {
                prop_assert_eq!(ours.decode(text.as_bytes()), theirs.decode(text.as_bytes()).ok());
            }
        }
    }
}
