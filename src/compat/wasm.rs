//! The second module's one export, for js/boundary/compat.ts.

use wasm_bindgen::prelude::*;

/// Takes two contract files, and returns a `Compatibility` as JSON.
#[wasm_bindgen]
pub fn check_compatibility(deployed: &str, proposed: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&super::check(deployed, proposed)?)?)
}
