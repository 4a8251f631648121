//! `cupper check`.

mod gate;
mod reports;
mod reuse;

use std::path::Path;

use serde_json::Value;

use crate::support::terminal::{Ran, run};

/// Enough for the small methods of these tests, and each job gets it at once.
const EFFORT: &str = "--effort=0.2";

fn check(folder: &Path, args: &[&str]) -> Ran {
    run(folder, &[&["check", EFFORT], args].concat())
}

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// The JSON objects at the start of a command's output.
fn records(ran: &Ran) -> Vec<Value> {
    let records: Vec<_> = serde_json::Deserializer::from_str(&ran.text).into_iter().map_while(Result::ok).collect();
    assert!(!records.is_empty(), "{}", ran.text);
    records
}
