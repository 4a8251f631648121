//! The types of `proto/`.

pub use v1::*;

mod v1 {
    tonic::include_proto!("cupper.v1");
}

/// Between a front and its workers.
pub mod broker {
    tonic::include_proto!("cupper.broker");
}

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("cupper.v1");

/// The name of a blob with these contents.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, bytes))
}
