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

/// The client of the last release, which the tests run against today's server.
pub fn generate_released(out: &Path) -> crate::Result {
    const FOLDER: &str = "tests/fixtures/released";
    println!("cargo:rerun-if-changed={FOLDER}/cupper.proto");
    let (mut compiler, out) = (protox::Compiler::new([FOLDER])?, out.join("released"));
    compiler.include_imports(true).open_file("cupper.proto")?;
    std::fs::create_dir_all(&out)?;
    std::fs::write(out.join("cupper.v1.bin"), compiler.encode_file_descriptor_set())?;
    let generator = tonic_prost_build::configure().build_server(false).boxed(".cupper.v1.Event.kind.verdict");
    Ok(generator.boxed(".cupper.v1.Event.kind.branch").out_dir(out).compile_fds(compiler.file_descriptor_set())?)
}
