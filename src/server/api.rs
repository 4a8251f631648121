//! The types of `proto/cupper/v1/cupper.proto`.

pub use crate::store::digest;

tonic::include_proto!("cupper.v1");

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("cupper.v1");
