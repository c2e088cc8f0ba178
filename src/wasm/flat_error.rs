//! Hands a refusal to JavaScript through memory, which is several times faster than marshalling it.

use super::session::Results;
use crate::report::InvalidMessage;

/// An error in the layout that js/boundary/codec/read-error.ts reads. All its strings are joined in
/// `text`. `numbers` holds their UTF-16 lengths and the numeric fields, in order, with -1 for an
/// absent field.
#[derive(Default)]
pub struct FlatError {
    text: String,
    numbers: Vec<f64>,
}

impl FlatError {
    /// Copies the error to where JavaScript reads it.
    #[cold]
    #[inline(never)]
    pub fn write_to(&mut self, results: &mut Results, error: &InvalidMessage) {
        self.text.clear();
        self.numbers.clear();
        self.string(serde_json::json!(error.code).as_str());
        self.string(Some(&error.message));
        self.count(Some(error.issues.len()));
        for issue in &error.issues {
            self.string(Some(&issue.path));
            self.string(Some(&issue.keyword));
            self.string(Some(&issue.message));
            self.string(Some(&issue.masked_path));
            self.count(Some(issue.offset));
        }
        self.string(error.hint);
        self.count(error.offset);
        self.numbers.push(error.bytes.map_or(-1.0, |bytes| bytes as f64));
        self.count(error.limit);
        self.count(error.largest_fields.as_ref().map(Vec::len));
        for field in error.largest_fields.iter().flatten() {
            self.string(Some(&field.path));
            self.numbers.push(field.bytes as f64);
        }
        (results.output, results.output_len) = (self.text.as_ptr().addr(), self.text.len());
        results.error_numbers = self.numbers.as_ptr().addr();
    }

    fn string(&mut self, text: Option<&str>) {
        let units =
            |text: &str| if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        self.count(text.map(units));
        self.text += text.unwrap_or_default();
    }

    fn count(&mut self, count: Option<usize>) {
        self.numbers.push(count.map_or(-1.0, |count| count as f64));
    }
}
