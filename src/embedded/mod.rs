//! Data that few contracts need. `build.rs` deflates it, and its first use inflates it.

/// The fields of one of the build script's files. Each stands behind its length, in two bytes.
fn fields(deflated: &[u8]) -> Vec<&'static [u8]> {
    let inflated = miniz_oxide::inflate::decompress_to_vec(deflated);
    let (mut rest, mut fields) = (&*inflated.ok().expect("build.rs wrote it").leak(), Vec::new());
    while let Some((&length, after)) = rest.split_first_chunk() {
        let field;
        (field, rest) = after.split_at(u16::from_le_bytes(length).into());
        fields.push(field);
    }
    fields
}

/// The members of Rust's `\w`, the case pairs, and then four fields for each value of a property:
/// its language, its keys, its names and its members.
pub fn unicode() -> Vec<&'static [u8]> {
    fields(include_bytes!(concat!(env!("OUT_DIR"), "/unicode")))
}

/// The JSON of each of the drafts' own documents.
pub fn metaschemas() -> Vec<&'static [u8]> {
    fields(include_bytes!(concat!(env!("OUT_DIR"), "/metaschemas")))
}
