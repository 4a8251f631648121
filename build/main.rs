//! Generates the gRPC code, compiles the embedded Java classes and locates Z3.

mod java;
mod proto;
mod z3;

use std::path::PathBuf;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    z3::locate()?;
    proto::generate(&out)?;
    proto::generate_released(&out)?;
    java::embed(&out)
}
