//! A value as a run of operations, which is how it crosses to and from Go. flat.go has the format.

use queue_contract::host::{Date, Declared, Item, Value, WriteResult, Writer};

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INTEGER: u8 = 3;
const FLOAT: u8 = 4;
const STRING: u8 = 5;
const DATE: u8 = 6;
const DIGITS: u8 = 7;
const ARRAY: u8 = 8;
const OBJECT: u8 = 9;
const CLOSE: u8 = 10;
const KEY: u8 = 11;
const RAW_JSON: u8 = 12;
const INVALID_UTF8: u8 = 13;
const UNSUPPORTED: u8 = 14;
const CYCLE: u8 = 15;
const TOO_LONG: u8 = 16;
const UNMARSHALABLE: u8 = 17;
const BARE_DIGITS: u8 = 18;
const LOOKALIKE_KEY: u8 = 19;

pub fn write(item: Item, out: &mut Vec<u8>) {
    match item.value() {
        Value::Null => out.push(NULL),
        Value::Boolean(value) => out.push(FALSE + u8::from(value)),
        Value::Integer(value) => put_word(out, INTEGER, value.cast_unsigned()),
        Value::Float(value) => put_word(out, FLOAT, value.to_bits()),
        Value::String(text) => put_text(out, STRING, text),
        Value::BigInteger(digits) => {
            put_text(out, if item.text().is_some() { DIGITS } else { BARE_DIGITS }, digits);
        }
        Value::Date(Date { seconds, nanoseconds }) => {
            put_text(out, DATE, item.text().unwrap_or_default());
            out.extend(
                seconds.to_le_bytes().into_iter().chain(u64::from(nanoseconds).to_le_bytes()),
            );
        }
        Value::Array => {
            put_word(out, ARRAY, item.count() as u64);
            item.elements().for_each(|element| write(element, out));
            out.push(CLOSE);
        }
        Value::Object => {
            put_word(out, OBJECT, item.count() as u64);
            for (key, value) in item.members() {
                put_text(out, KEY, key);
                write(value, out);
            }
            out.push(CLOSE);
        }
    }
}

/// Like [`write`], but marks each key that `encoding/json` would mistake for a declared field.
pub fn write_marking_keys(item: Item, declared: Declared, out: &mut Vec<u8>) {
    match item.value() {
        Value::Array => {
            put_word(out, ARRAY, item.count() as u64);
            for (index, element) in item.elements().enumerate() {
                write_marking_keys(element, declared.item(index), out);
            }
        }
        Value::Object => {
            put_word(out, OBJECT, item.count() as u64);
            for (key, value) in item.members() {
                let op = if declared.has_lookalike_of(key) { LOOKALIKE_KEY } else { KEY };
                put_text(out, op, key);
                write_marking_keys(value, declared.field(key), out);
            }
        }
        _ => return write(item, out),
    }
    out.push(CLOSE);
}

#[inline(always)]
fn put_word(out: &mut Vec<u8>, op: u8, word: u64) {
    let mut bytes = [op; 9];
    bytes[1..].copy_from_slice(&word.to_le_bytes());
    out.extend_from_slice(&bytes);
}

#[inline(always)]
fn put_text(out: &mut Vec<u8>, op: u8, text: &str) {
    put_word(out, op, text.len() as u64);
    out.extend_from_slice(text.as_bytes());
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    #[inline(always)]
    fn word(&mut self) -> u64 {
        let (word, rest) = self.0.split_first_chunk().expect("Go has written it");
        self.0 = rest;
        u64::from_le_bytes(*word)
    }

    #[inline(always)]
    fn bytes(&mut self) -> &'a [u8] {
        let len = self.word() as usize;
        self.0.split_off(..len).expect("Go has written it")
    }

    #[inline(always)]
    fn checked_text(&mut self) -> &'a str {
        // SAFETY: Go sends `INVALID_UTF8` in place of a string or a key that is not UTF-8.
        unsafe { str::from_utf8_unchecked(self.bytes()) }
    }

    fn text(&mut self) -> &'a str {
        str::from_utf8(self.bytes()).expect("Go has written it")
    }
}

pub fn read(flat: &[u8], writer: &mut Writer) -> WriteResult {
    let mut reader = Reader(flat);
    while let Some(&op) = reader.0.split_off_first() {
        match op {
            NULL => writer.null(),
            FALSE | TRUE => writer.boolean(op == TRUE),
            INTEGER => writer.integer(reader.word().cast_signed()),
            FLOAT => writer.float(f64::from_bits(reader.word())),
            STRING => writer.string(reader.checked_text()),
            DATE => {
                reader.bytes();
                let seconds = reader.word().cast_signed();
                writer.date(Date { seconds, nanoseconds: reader.word() as u32 })
            }
            DIGITS => writer.digits(reader.text()),
            ARRAY => writer.open_array(reader.word()),
            OBJECT => writer.open_object(reader.word()),
            CLOSE => writer.close(),
            KEY => writer.key(reader.checked_text()),
            RAW_JSON => writer.raw_json(reader.bytes()),
            INVALID_UTF8 => writer.invalid_utf8(),
            UNSUPPORTED => unsupported(reader.text(), writer),
            UNMARSHALABLE => writer.refuse(
                format!("is a {} that cannot be marshaled", reader.text()),
                "The error's RevealCause() gives the reason, which may quote the value.",
            ),
            CYCLE => writer.cycle(),
            TOO_LONG => writer.give_up(reader.word() as usize),
            _ => unreachable!("Go writes no other"),
        }?;
    }
    Ok(())
}

fn unsupported(go_type: &str, writer: &mut Writer) -> WriteResult {
    let hint = match go_type {
        "[]uint8" => "Store it and send a reference, or send a few bytes as a base64 string.",
        _ => "Copy what the consumer needs into exported fields, or give the type a MarshalJSON.",
    };
    writer.unsupported(&format!("of type {go_type}"), hint)
}
