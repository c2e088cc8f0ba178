//! All that exists only for JavaScript: flat values, UTF-16, and the module's exports.

#[cfg(target_os = "unknown")]
mod exports;
mod flat;
mod flat_error;
mod hand_over;
mod session;
mod utf16;
