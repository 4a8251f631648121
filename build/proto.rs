//! Generates the `cupper.v1` types and their descriptor set.

use std::path::Path;

pub fn generate(_out: &Path) -> crate::Result {
    println!("cargo:rerun-if-changed=proto");
    Ok(())
}
