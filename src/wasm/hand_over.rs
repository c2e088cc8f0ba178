//! Rewrites an accepted message's tokens for js/boundary/codec/build-value.ts. The tape is then of
//! use only to JavaScript.

use crate::contract::Instant;
use crate::json::tape::Token;
use crate::json::{Tape, TokenKind};
use crate::report::{PathStep, steps_to_each};
use crate::schema::native::NativeType;
use crate::schema::{Marks, ValueMark};

/// The tag of a token that stands for a native value. It makes the token's first 32-bit word
/// negative, which is what JavaScript tests. A date's token then holds milliseconds, and a big
/// integer's token points to its digits.
const NATIVE_TAG: u16 = 0x8000;

/// The text of a date or a big integer as it was sent, and its path.
pub type SentText = (String, Vec<PathStep>);

/// Lists the native values that a schema library's `preprocess` sees.
#[inline(never)]
pub fn preprocessed_texts(marks: &Marks, tape: &Tape) -> Vec<SentText> {
    let (mut texts, mut offsets) = (Vec::new(), Vec::new());
    for &mark in &marks.found {
        if let ValueMark::Native { token, is_preprocessed: true, .. } = mark {
            texts.push(tape.node(token).text().into());
            offsets.push(tape.node(token).offset());
        }
    }
    if texts.is_empty() {
        return Vec::new();
    }
    texts.into_iter().zip(steps_to_each(tape.root(), &offsets)).collect()
}

#[inline(never)]
pub fn apply_marks(marks: &Marks, tape: &mut Tape) {
    for &mark in &marks.found {
        let ValueMark::Native { token, native_type, .. } = mark else { continue };
        let node = tape.node(token);
        let value = match native_type {
            NativeType::Date => {
                let milliseconds = Instant::parse(node.text()).milliseconds as f64;
                Token::number(TokenKind::Decimal, node.offset(), milliseconds)
            }
            NativeType::BigInt => Token { kind: TokenKind::Ascii, ..*node.token },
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
            let token = Token::new(TokenKind::Ascii, node.offset(), [node.offset(), digits.len()]);
            tape.tokens[index] = Token { tag: NATIVE_TAG, ..token };
        }
    }
}
