//! Generates the types of `proto/`, and the descriptor set of the public ones.

use std::path::Path;

pub fn generate(out: &Path) -> crate::Result {
    println!("cargo:rerun-if-changed=proto");
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler
        .include_imports(true)
        .include_source_info(true)
        .open_files(["cupper/v1/cupper.proto", "cupper/v1/cluster.proto"])?;
    std::fs::write(out.join("cupper.v1.bin"), compiler.encode_file_descriptor_set())?;
    compiler.open_file("cupper/broker/broker.proto")?;
    tonic_prost_build::configure()
        .btree_map(".")
        .boxed(".cupper.v1.Event.kind.verdict")
        .boxed(".cupper.v1.Event.kind.branch")
        .boxed(".cupper.broker.Record.kind.ending")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
