//! Compiles each folder of `java/` and writes `java_<folder>.rs`, a table of its class files.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn embed(out: &Path) -> crate::Result {
    println!("cargo:rerun-if-changed=java");
    let classes = out.join("classes");
    if classes.exists() {
        std::fs::remove_dir_all(&classes)?;
    }
    for entry in std::fs::read_dir("java")? {
        let sources = entry?.path();
        if let (true, Some(group)) = (sources.is_dir(), sources.file_name()) {
            let target = classes.join(group);
            compile(&sources, &target)?;
            std::fs::write(out.join(format!("java_{}.rs", group.display())), table(&target)?)?;
        }
    }
    Ok(())
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.map(|entry| entry.into_path()).filter(|path| path.extension().is_some_and(|e| e == extension)).collect()
}

fn compile(sources: &Path, target: &Path) -> crate::Result {
    let javac = std::env::var_os("JAVA_HOME").map_or("javac".into(), |home| Path::new(&home).join("bin/javac"));
    let output = Command::new(&javac)
        .args(["-J-XX:TieredStopAtLevel=1", "--release", "17", "-g", "-proc:none", "-Xlint:all,-path", "-Werror"])
        .args(["-encoding", "UTF-8", "-implicit:none", "-sourcepath", "java/verifier", "-d"])
        .arg(target)
        .args(files(sources, "java"))
        .output()
        .map_err(|error| format!("cannot run {}: {error}. Install a JDK, or run `make build`.", javac.display()))?;
    if !output.status.success() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        return Err(format!("javac rejected {}", sources.display()).into());
    }
    Ok(())
}

/// A Rust expression of type `&[(&str, &[u8])]`: internal class names with their bytes.
fn table(classes: &Path) -> crate::Result<String> {
    let mut text = String::from("&[\n");
    for file in files(classes, "class") {
        let name = file.strip_prefix(classes)?.with_extension("");
        writeln!(text, "({name:?}, include_bytes!({file:?})),")?;
    }
    Ok(text + "]")
}
