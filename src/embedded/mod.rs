//! Data that few contracts need. `build.rs` compresses it, and it is decompressed on first use.

/// Decompresses a file that the build script wrote, and splits it into fields. Each field is
/// preceded by its length, in two bytes.
fn fields(deflated: &[u8]) -> Vec<&'static [u8]> {
    let Ok(inflated) = miniz_oxide::inflate::decompress_to_vec(deflated) else {
        unreachable!("build.rs wrote it");
    };
    let (mut rest, mut fields) = (&*inflated.leak(), Vec::new());
    while let Some((&length, after)) = rest.split_first_chunk() {
        let field;
        (field, rest) = after.split_at(u16::from_le_bytes(length).into());
        fields.push(field);
    }
    fields
}

/// The Unicode tables. The first field holds the characters of Rust's `\w`, and the second holds
/// the case pairs. Four fields follow for each value of a property: the regex language that knows
/// it, the property's names, the value's names, and its characters.
pub fn unicode() -> Vec<&'static [u8]> {
    fields(include_bytes!(concat!(env!("OUT_DIR"), "/unicode")))
}

/// The JSON text of each official metaschema.
pub fn metaschemas() -> Vec<&'static [u8]> {
    fields(include_bytes!(concat!(env!("OUT_DIR"), "/metaschemas")))
}
