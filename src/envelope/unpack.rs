//! The layers that are an encoding of bytes.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;

use super::EnvelopeFault;
use crate::contract::HIGHEST_MAX_BYTES;
use crate::json::rfc4648::{BASE64, BASE64URL};

/// Decodes base64 in either alphabet, with or without padding and line breaks. Client libraries
/// write all of these variants.
pub fn base64(text: &[u8]) -> Result<Vec<u8>, EnvelopeFault> {
    let tidied = || {
        let mut symbols =
            Vec::from_iter(text.iter().copied().filter(|it| !it.is_ascii_whitespace()));
        symbols.resize(symbols.len().next_multiple_of(4), b'=');
        BASE64.decode(&symbols).or_else(|| BASE64URL.decode(&symbols))
    };
    BASE64.decode(text).or_else(tidied).ok_or_else(|| EnvelopeFault::at("", "is not base64"))
}

pub fn gzip(packed: &[u8]) -> Result<Vec<u8>, EnvelopeFault> {
    let mut bytes = Vec::new();
    match MultiGzDecoder::new(packed).take(HIGHEST_MAX_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(len) if len > HIGHEST_MAX_BYTES => Err(EnvelopeFault::TooLarge),
        Ok(_) => Ok(bytes),
        Err(_) if packed.starts_with(&[0x1F, 0x8B]) => {
            Err(EnvelopeFault::at("", "is damaged or cut off"))
        }
        Err(_) => Err(EnvelopeFault::at("", "is not gzip")),
    }
}
