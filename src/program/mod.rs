//! The code a job can run: class files, jars and the JDK image, linked and decoded to a register IR.
//!
//! Everything is loaded on first use and never changes afterwards. The JDK's classes live in a [`Library`] that all
//! jobs share; a job's own live in its [`Program`] and go with it.

mod assumed;
mod bootstrap;
mod bytecode;
mod class;
mod classfile;
mod declared;
mod decode;
pub mod descriptor;
mod digest;
pub mod edit;
mod flow;
mod format;
pub mod former;
mod frames;
pub mod fused;
mod generics;
mod index;
pub mod ir;
mod link;
mod loader;
mod mentions;
mod natives;
mod operands;
mod recent;
pub mod reliance;
mod rename;
mod source;
mod verify;

pub use class::*;
pub use classfile::{Attribute, ClassFile, Declaration, MemberName, RawMember, Reader};
pub use digest::without_numbers;
pub use flow::{Flow, Join};
pub use generics::{Bindings, Type, TypeVariable};
pub use index::Relation;
pub use loader::{Library, Program};
pub use mentions::Mention;
pub use recent::Recent;
pub use rename::rename;
pub use source::{Disuse, Files, Manifest, Unused, digest_of, forget_unused_files, nested_jars, pack};

/// Why a class, member or method body cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error("class {} is not among the job's files or in the JDK; add it to the class path", .0.replace('/', "."))]
    MissingClass(String),
    #[error("{0}; recompile the program against the classes it runs with")]
    Incompatible(String),
    #[error("{file}: {cause}")]
    Malformed { file: String, cause: String },
    #[error("{0}")]
    Unsupported(String),
}

pub type Linked<T> = Result<T, Box<LinkError>>;

/// What is wrong with some bytes, before the file that holds them is known.
pub type Parsed<T> = Result<T, String>;

fn malformed(file: &str, cause: impl ToString) -> Box<LinkError> {
    Box::new(LinkError::Malformed { file: file.into(), cause: cause.to_string() })
}
