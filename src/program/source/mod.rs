//! Where class bytes come from: the JDK's image with Cupper's embedded classes, and a job's class files and jars.

mod files;
mod image;
mod jar;
mod manifest;
mod memo;
mod unused;

pub use files::Files;
pub use image::Image;
pub use jar::{nested_jars, pack};
pub use manifest::Manifest;
pub use memo::{digest_of, forget_unused_files};
pub use unused::{Disuse, Unused};
