//! Strings against the real JVM. `tests/programs/strings` has the programs that state their own verdicts.

mod choices;
mod differential;
mod encodings;
