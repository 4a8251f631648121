//! The types of `proto/cupper/v1/cupper.proto`.

tonic::include_proto!("cupper.v1");

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("cupper.v1");

/// The name of a blob with these contents.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, bytes))
}
