//! Strings and numbers worth trying against a set: plain ones first, then those at its edges.

use jsonschema::JsonType;
use jsonschema::canonical::StringView;
use jsonschema_regex::{pattern_witness, pattern_witness_through_optional_parts};
use serde_json::{Number, Value, json};

/// Few contracts would publish a longer string.
const LONGEST: u64 = 1 << 18;

pub fn of_type(kind: JsonType) -> Vec<Value> {
    match kind {
        JsonType::String => vec![json!("x"), json!("")],
        JsonType::Integer => vec![json!(1), json!(0), json!(-1)],
        JsonType::Number => vec![json!(1), json!(0.5)],
        JsonType::Boolean => vec![json!(true), json!(false)],
        JsonType::Null => vec![Value::Null],
        JsonType::Array => vec![json!([]), json!(["x"]), json!([1])],
        JsonType::Object => vec![json!({}), json!({ "x": 1 }), json!({ "x": "x" })],
    }
}

pub fn strings(rules: &StringView) -> Vec<Value> {
    let mut seeds: Vec<String> = Vec::new();
    seeds.extend(rules.formats.iter().filter_map(|format| in_format(format)).map(String::from));
    let witnesses: Vec<_> = rules.patterns.iter().filter_map(|p| pattern_witness(p)).collect();
    if !rules.patterns.is_empty() {
        // zod exports its formats as patterns, whose own witnesses look nothing like real values.
        let common = ["email", "uuid", "date-time"].into_iter().filter_map(in_format);
        seeds.extend(common.chain(["2030-01-31T12:00:00+01:00"]).map(String::from));
        seeds.push(witnesses.concat());
    }
    seeds.extend(witnesses);
    seeds.extend(rules.patterns.iter().filter_map(|p| pattern_witness_through_optional_parts(p)));
    seeds.extend(["x", "", "y"].map(String::from));
    seeds.dedup();

    let shortest = rules.min_length.as_ref().and_then(Number::as_u64).unwrap_or(0);
    let mut texts: Vec<String> = seeds.iter().map(|seed| padded(seed, shortest)).collect();
    if !rules.excluded_patterns.is_empty() || !rules.excluded_formats.is_empty() {
        for text in texts.clone() {
            let stem = &text[..text.char_indices().last().map_or(0, |(at, _)| at)];
            for odd in ['0', 'a', 'A', '-', '_', '.', ' ', 'é'] {
                texts.extend([
                    format!("{text}{odd}"),
                    format!("{stem}{odd}"),
                    format!("{odd}{text}"),
                ]);
            }
        }
    }
    texts.into_iter().map(Value::String).collect()
}

/// Repeats the last character, which a pattern is likelier to allow than any other.
fn padded(text: &str, length: u64) -> String {
    let missing = (length.min(LONGEST) as usize).saturating_sub(text.chars().count());
    let filler = text.chars().last().unwrap_or('x');
    text.chars().chain(std::iter::repeat_n(filler, missing)).collect()
}

fn in_format(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" => "2030-01-31T12:00:00Z",
        "date" => "2030-01-31",
        "time" => "12:00:00Z",
        "duration" => "P1D",
        "email" | "idn-email" => "user@example.com",
        "hostname" | "idn-hostname" => "example.com",
        "uri" | "iri" => "https://example.com/",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        "relative-json-pointer" => "0",
        _ => return None,
    })
}

pub fn numbers(bounds: [Option<Number>; 2], multiple_of: &[Number]) -> Vec<Value> {
    let step: f64 = multiple_of.iter().filter_map(Number::as_f64).product();
    let bounds: Vec<f64> = bounds.iter().flatten().filter_map(Number::as_f64).collect();
    let mut points = vec![step, 0.0, -step, 2.0 * step, 3.0 * step, 0.5];
    for bound in &bounds {
        let nearest = (bound / step).round();
        points.extend([0.0, 1.0, -1.0, 2.0, -2.0].map(|steps| (nearest + steps) * step));
        points.extend([*bound, bound + 0.5, bound - 0.5]);
    }
    if let [low, high] = bounds[..] {
        points.push(low.midpoint(high));
    }
    // Between 2^53 and these, a number is spelled as an integer, which no message may hold.
    let (safe, spelled_with_exponent) = (2f64.powi(53), 1e21);
    points.extend([spelled_with_exponent, -spelled_with_exponent]);
    points
        .into_iter()
        .filter(|n| n.is_finite() && !(safe..spelled_with_exponent).contains(&n.abs()))
        .map(|n| if n.fract() == 0.0 && n.abs() < safe { json!(n as i64) } else { json!(n) })
        .collect()
}
