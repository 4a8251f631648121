//! Class files and jars with random bytes changed, judged against the real JVM. `CUPPER_SEEDS` multiplies their number.

use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use fastrand::Rng;
use tempfile::TempDir;

use crate::jdk::Jdk;
use crate::job::{Classpath, Deadline, File, Jar, JarRole, Property};
use crate::program::classfile::ClassFile;
use crate::program::ir::Insn;
use crate::program::{Library, Linked, Program};
use crate::prove::analysis::{self, Goal, Tier};

static JDK: LazyLock<Jdk> =
    LazyLock::new(|| Jdk::find(std::env::var_os("CUPPER_JDK").as_deref().map(Path::new)).unwrap());
static LIBRARY: LazyLock<Arc<Library>> = LazyLock::new(|| Arc::new(Library::open(&JDK.home).unwrap()));

fn tool(name: &str, configure: impl FnOnce(&mut Command) -> &mut Command) -> String {
    let output = configure(&mut Command::new(JDK.home.join("bin").join(name))).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// Compiles fixtures, and returns their folder and the class file of the first.
fn compile(names: &[&str], flags: &[&str]) -> (TempDir, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let sources = names.iter().map(|name| format!("tests/fixtures/verify/{name}.java"));
    tool("javac", |javac| {
        javac.arg("-J-XX:TieredStopAtLevel=1").args(flags).arg("-d").arg(folder.path()).args(sources)
    });
    let bytes = std::fs::read(folder.path().join(format!("{}.class", names[0]))).unwrap();
    (folder, bytes)
}

fn rounds(usual: u64) -> u64 {
    usual * std::env::var("CUPPER_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

fn damage(bytes: &mut [u8], rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    bytes[at] = [rng.u8(..), bytes[at].wrapping_add(1), bytes[at].wrapping_sub(1), bytes[rng.usize(..bytes.len())]]
        [rng.usize(..4)];
}

fn loose(bytes: &[u8]) -> Classpath {
    Classpath { classes: vec![File { name: "Damaged.class".into(), bytes: bytes.into() }], jars: Vec::new() }
}

/// Loads a class and decodes its methods.
fn load(classpath: &Classpath, name: &str) -> Linked<Program> {
    let program = Program::new(LIBRARY.clone(), classpath)?;
    for method in program.class(program.load(name)?).methods.iter().filter(|method| method.has_code()) {
        program.code(method)?.flow();
    }
    Ok(program)
}

#[test]
fn damaged_code_is_judged_as_the_jvm_judges_it() {
    let (folder, mut original) = compile(&["Plain", "Judge"], &["--release", "8", "-g:none"]);
    // Without stack maps, which version 49 ignores, the JVM too judges the instructions alone.
    original[7] = 49;
    let (file, declaration) = ClassFile::parse(original.clone().into()).unwrap();
    let attributes = declaration.methods.iter().flat_map(|method| &method.attributes);
    let bodies = attributes.filter(|attribute| file.is_named(attribute, "Code")).map(|attribute| {
        let start = attribute.range.start + 8;
        start..start + u32::from_be_bytes(original[start - 4..start].try_into().unwrap()) as usize
    });
    let bodies: Vec<_> = bodies.collect();
    let mutant = |seed| {
        let (mut bytes, mut rng) = (original.clone(), Rng::with_seed(seed));
        damage(&mut bytes[bodies[rng.usize(..bodies.len())].clone()], &mut rng);
        bytes
    };
    judge(folder.path(), "Plain", &(0..rounds(1500)).map(mutant).collect::<Vec<_>>(), 20);
}

#[test]
fn damaged_class_files_are_judged_as_the_jvm_judges_them() {
    let (folder, _) = compile(&["Plain", "Modern", "Judge"], &["-g"]);
    for name in ["Plain", "Modern"] {
        let original = std::fs::read(folder.path().join(format!("{name}.class"))).unwrap();
        let mutant = |seed| {
            let mut bytes = original.clone();
            damage(&mut bytes, &mut Rng::with_seed(seed));
            bytes
        };
        judge(folder.path(), name, &(0..rounds(1500)).map(mutant).collect::<Vec<_>>(), 100);
    }
}

/// Cupper must accept all that the JVM accepts, and of what it refuses less than one in `rarity`.
fn judge(folder: &Path, name: &str, mutants: &[Vec<u8>], rarity: usize) {
    let (all, size) = (folder.join("mutants"), mutants[0].len().to_string());
    std::fs::write(&all, mutants.concat()).unwrap();
    let verdicts = tool("java", |java| java.arg("-cp").arg(folder).arg("Judge").arg(&all).args([&size, name]));
    assert_eq!(verdicts.lines().count(), mutants.len());

    let (mut refused, mut missed) = (0, Vec::new());
    for (seed, (bytes, verdict)) in mutants.iter().zip(verdicts.lines()).enumerate() {
        match (load(&loose(bytes), name), verdict) {
            (Ok(_), "ok") => {}
            // The JVM stopped at a missing class, which Cupper reports once the program needs it.
            _ if verdict.starts_with("java.lang.NoClassDefFoundError") => {}
            (Err(error), "ok") => panic!("seed {seed}: the JVM accepts what Cupper refuses: {error}"),
            (Ok(_), _) => missed.push(verdict),
            (Err(_), _) => refused += 1,
        }
    }
    eprintln!("of {} mutants the JVM refuses {}, and Cupper {refused} of those", mutants.len(), refused + missed.len());
    // What is missed the IR does not show, such as a wrong kind of load whose value is only moved or dropped.
    assert!(missed.len() * rarity < refused, "Cupper accepts too much that the JVM refuses: {missed:#?}");
}

#[test]
fn damaged_files_are_refused_or_can_be_linked_and_analysed() {
    let (_folder, class) = compile(&["Modern"], &["-g"]);
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("META-INF/MANIFEST.MF", &b"Main-Class: Modern\n"[..]), ("Modern.class", &class)] {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    let jar = jar.finish().unwrap().into_inner();
    let (mut accepted, total) = (0, rounds(3000));
    for seed in 0..total {
        let (mut rng, packed) = (Rng::with_seed(seed), seed % 4 == 0);
        let mut bytes = if packed { jar.clone() } else { class.clone() };
        (0..rng.u8(1..4)).for_each(|_| damage(&mut bytes, &mut rng));
        if rng.u8(..20) == 0 {
            bytes.truncate(rng.usize(..bytes.len()));
        }
        let mut classpath = loose(&bytes);
        if packed {
            classpath.jars.extend(classpath.classes.pop().map(|file| Jar { file, role: JarRole::Own }));
        }
        if let Ok(program) = load(&classpath, "Modern") {
            accepted += 1;
            use_fully(&Arc::new(program));
        }
    }
    assert!(0 < accepted && accepted < total, "{accepted} of {total} damaged files are accepted");
}

/// Errors are fine here; only a panic is not.
fn use_fully(program: &Arc<Program>) {
    program.files().main_classes();
    let class = program.class(program.load("Modern").unwrap());
    for method in class.methods.iter().filter(|method| method.has_code()) {
        for insn in &program.code(method).unwrap().insns {
            if let Insn::Invoke(call) = insn {
                let _ = program.resolve_call(class.id, call).and_then(|callee| program.select(class.id, callee));
            }
        }
        if let Some(Ok(launcher)) = (method.name == "main").then(|| program.launcher(method.id)) {
            let deadline = Deadline { at: Instant::now() + Duration::from_secs(600), cancel: Default::default() };
            let (program, property) = (program.clone(), Property::NoRuntimeException);
            let goal = Goal { program, entry: launcher, property, intent: Default::default() };
            analysis::analyse(&goal, Tier::Quick, &deadline);
        }
    }
}

#[test]
fn the_jdks_own_code_passes() {
    let program = Program::new(LIBRARY.clone(), &Classpath::default()).unwrap();
    let names = [
        "lang/String",
        "math/BigDecimal",
        "util/regex/Pattern",
        "util/concurrent/ConcurrentHashMap",
        "io/ObjectInputStream",
    ];
    for name in names {
        assert_eq!(super::check_class(&program, program.class(program.load(&format!("java/{name}")).unwrap())), Ok(()));
    }
}
