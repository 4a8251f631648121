//! Generates the `cupper.v1` types and their descriptor set.

use std::path::Path;

pub fn generate(out: &Path) -> crate::Result {
    println!("cargo:rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_file("cupper/v1/cupper.proto")?;
    std::fs::write(out.join("cupper.v1.bin"), compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        .btree_map(".")
        .boxed(".cupper.v1.Event.kind.verdict")
        .boxed(".cupper.v1.Event.kind.branch")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
