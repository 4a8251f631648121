//! The real JVM, as the oracle.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let named = ["CUPPER_JDK", "JAVA_HOME"].into_iter().filter_map(std::env::var_os).find(|home| !home.is_empty());
    named.map(PathBuf::from).unwrap_or_else(|| {
        let path = std::env::var_os("PATH").unwrap();
        let javac = std::env::split_paths(&path).find_map(|folder| folder.join("javac").canonicalize().ok());
        javac.expect("no JDK; run the tests with `make test`").ancestors().nth(2).unwrap().into()
    })
});

/// The feature release of the JDK under test, such as 17.
pub fn release() -> u32 {
    let text = std::fs::read_to_string(HOME.join("release")).unwrap();
    let version = text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\"")).unwrap();
    version.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

pub fn tool(name: &str) -> Command {
    Command::new(HOME.join("bin").join(name))
}

/// `java`, with assertions on and the defaults of a replay.
pub fn java() -> Command {
    let mut java = tool("java");
    java.args([
        "-ea",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
    ]);
    java.args(["-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC"]);
    java
}

/// Compiles every source beneath `sources` into `classes`. It costs about a second, so compile much at once.
pub fn compile(sources: &Path, classes: &Path, classpath: &str) {
    let files = walkdir::WalkDir::new(sources).into_iter().map(|entry| entry.unwrap().into_path());
    let mut javac = tool("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-proc:none", "-encoding", "UTF-8"]);
    javac.args(["-cp", classpath, "-d"]).arg(classes);
    stdout(javac.args(files.filter(|path| path.extension().is_some_and(|extension| extension == "java"))));
}

/// Runs the `Main` of `source` and returns what it prints.
/// It may call `Verifier.supply(Object...)` to set what the `nondet` methods return.
pub fn run(source: &str) -> String {
    let folder = super::folder(&[
        ("Main.java", source),
        ("Verifier.java", include_str!("../../../src/report/junit/Verifier.java")),
        ("ObjectFactory.java", include_str!("../../../java/verifier/org/sosy_lab/sv_benchmarks/ObjectFactory.java")),
    ]);
    compile(folder.path(), folder.path(), "");
    stdout(java().arg("-cp").arg(folder.path()).arg("Main"))
}

/// What a command prints; it must succeed.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; `make test` fetches the tools"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}:\n{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

/// A class path of jars that Debian's packages have installed.
pub fn debian(jars: &[&str]) -> String {
    jars.iter().map(|jar| format!("/usr/share/java/{jar}.jar")).collect::<Vec<_>>().join(":")
}
