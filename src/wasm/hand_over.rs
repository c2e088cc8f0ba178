//! Rewrites an accepted message's tokens for js/boundary/codec/build-value.ts. The tape is then of
//! use only to JavaScript.

use crate::contract::Instant;
use crate::json::tape::Token;
use crate::json::{Kind, Tape};
use crate::schema::native::NativeType;
use crate::schema::{Mark, Marks};

/// It makes the first word of a token negative. A date is then a number of milliseconds, and a big
/// integer is its digits.
const NATIVE_TAG: u16 = 0x8000;

#[inline(never)]
pub fn apply_marks(marks: &Marks, tape: &mut Tape) {
    for &mark in &marks.found {
        let Mark::Native { token, native_type, .. } = mark else { continue };
        let node = tape.node(token);
        let value = match native_type {
            NativeType::Date => {
                let milliseconds = Instant::parse(node.text()).milliseconds as f64;
                Token::number(Kind::Decimal, node.offset(), milliseconds)
            }
            NativeType::BigInt => Token { kind: Kind::Ascii, ..*node.token },
        };
        tape.tokens[token] = Token { tag: NATIVE_TAG, ..value };
    }
    marks.strip(tape);
}

#[inline(never)]
pub fn mark_big_integers(tape: &mut Tape) {
    for index in 0..tape.tokens.len() {
        let node = tape.node(index);
        if let Some(digits) = node.big_integer() {
            let token = Token::new(Kind::Ascii, node.offset(), [node.offset(), digits.len()]);
            tape.tokens[index] = Token { tag: NATIVE_TAG, ..token };
        }
    }
}
