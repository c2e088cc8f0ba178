//! The second module's one export, for js/boundary/compat.ts.

use wasm_bindgen::prelude::*;

use crate::contract::Definition;

/// Takes two contract files, and returns a `Compatibility` as JSON.
#[wasm_bindgen]
pub fn check_compatibility(deployed: &str, proposed: &str) -> Result<String, JsError> {
    let compatibility = super::check(&Definition::parse(deployed)?, &Definition::parse(proposed)?)?;
    Ok(serde_json::to_string(&compatibility)?)
}
