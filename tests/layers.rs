//! Each part of src/ uses only those before it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 6] = ["json", "schema", "contract", "report", "compat", "wasm.rs"];

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn no_layer_uses_a_later_one() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(fs::read_dir(&src).unwrap().count(), LAYERS.len() + 1, "a layer is not listed");
    for (position, layer) in LAYERS.iter().enumerate() {
        for file in files_under(&src.join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            // A name that is taken from the crate's root would hide its layer, so it fails too.
            for path in text.split("crate::").skip(1) {
                let used = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(LAYERS[..=position].contains(&used), "{file:?} uses crate::{used}");
            }
        }
    }
}
