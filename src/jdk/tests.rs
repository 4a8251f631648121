//! The compiler and the replay, on the real JDK.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::*;
use crate::job::{Classpath, Deadline, File, Input, InputSource, InputValue, Jar, JarRole, Property, Witness};

static JDK: LazyLock<Arc<Jdk>> =
    LazyLock::new(|| Arc::new(Jdk::find(std::env::var_os("CUPPER_JDK").as_deref().map(Path::new)).unwrap()));
static COMPILER: LazyLock<Compiler> = LazyLock::new(|| Compiler::new(JDK.clone(), None));
static REPLAYER: LazyLock<Replayer> = LazyLock::new(|| Replayer::new(JDK.clone(), Confinement::Preferred));

fn within(seconds: f64) -> Deadline {
    Deadline { at: Instant::now() + Duration::from_secs_f64(seconds), cancel: Default::default() }
}

fn file(name: &str, bytes: impl AsRef<[u8]>) -> File {
    File { name: name.into(), bytes: bytes.as_ref().into() }
}

fn compile(sources: &[File], classpath: &Classpath) -> Result<Classpath, String> {
    let classes = COMPILER.compile(sources, classpath, None, &within(120.0)).map_err(|error| error.to_string())?;
    Ok(Classpath { classes, jars: classpath.jars.clone() })
}

/// A class `Main` with these members, which begin on line 1.
fn program(members: &str) -> Classpath {
    let source = format!("import java.util.*; import org.sosy_lab.sv_benchmarks.*; public class Main {{ {members} }}");
    compile(&[file("Main.java", source)], &Classpath::default()).unwrap()
}

fn main_of(body: &str) -> Classpath {
    program(&format!("public static void main(String[] args) throws Exception {{ {body} }}"))
}

fn describe(replayed: Replayed) -> String {
    match replayed {
        Replayed::Failed { exception, message, stack } => {
            let frames = stack.iter().map(|frame| format!(" @{}.{}:{}", frame.class, frame.method, frame.line));
            format!("{exception}: {}{}", message.unwrap_or_default(), frames.collect::<String>())
        }
        Replayed::Diverged(how) => how.to_string(),
        Replayed::Unavailable => "unavailable".into(),
    }
}

fn run_with(classpath: &Classpath, property: Property, inputs: &[(InputSource, InputValue)]) -> String {
    let input = |(source, value): &(InputSource, InputValue)| Input {
        name: String::new(),
        value: value.clone(),
        source: *source,
        location: Default::default(),
    };
    let witness = Witness::of(inputs.iter().map(input).collect());
    describe(REPLAYER.replay(&of_main(classpath, property, &witness), &within(120.0)))
}

fn of_main<'a>(classpath: &'a Classpath, property: Property, witness: &'a Witness) -> Replay<'a> {
    Replay { classpath, class: "Main", method: "main", runner: None, property, witness, awaited: None }
}

fn run(classpath: &Classpath) -> String {
    run_with(classpath, Property::ValidAssert, &[])
}

#[test]
fn compile_errors_name_the_file_and_the_line() {
    let error = |name, text: &[u8]| compile(&[file(name, text)], &Classpath::default()).unwrap_err();
    assert!(error("my src/A.java", b"class A {\r\n int x = y; }").starts_with("my src/A.java:2: error: cannot find"));
    assert!(error("-d/A.java", b"public class B {}").contains("should be declared in a file named B.java"));
    assert!(error("A.java", b"class A {}\n// caf\xe9").starts_with("A.java:2: error: the file is not UTF-8"));
}

#[test]
fn a_compilation_outlasts_a_job_that_runs_out_of_time() {
    let compiler = Compiler::new(JDK.clone(), None);
    let compile =
        |seconds| compiler.compile(&[file("A.java", "class A {}")], &Classpath::default(), None, &within(seconds));
    // No JVM starts within one such deadline.
    let done = (0..12_000).find_map(|_| compile(0.01).ok());
    assert_eq!(done.unwrap()[0].name, "A.class");
}

#[test]
fn sources_are_decoded_as_told() {
    let source = |prefix: &[u8], accent: &[u8]| {
        let start = b"class Main { static void main() { assert false : \"";
        [file("Other.java", [prefix, start, accent, b"\"; } }"].concat())]
    };
    let marked = compile(&source("\u{feff}".as_bytes(), "é".as_bytes()), &Classpath::default()).unwrap();
    let latin = COMPILER.compile(&source(b"", b"\xe9"), &Classpath::default(), Some("ISO-8859-1"), &within(120.0));
    assert_eq!(marked.classes[0].bytes, latin.unwrap()[0].bytes);
    assert_eq!(run(&marked), "java.lang.AssertionError: é @Main.main:1");
}

#[test]
fn jars_serve_the_compiler_and_the_replay_by_release() {
    use std::io::Write;
    let version = |number: u32| {
        let source = format!("package lib; public class L {{ public static int v() {{ return {number}; }} }}");
        compile(&[file("L.java", source)], &Classpath::default()).unwrap().classes.remove(0).bytes
    };
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("META-INF/MANIFEST.MF", b"Multi-Release: true\r\n"[..].into()),
        ("lib/L.class", version(8)),
        ("META-INF/versions/11/lib/L.class", version(11)),
        ("META-INF/versions/99/lib/L.class", version(99)),
    ] {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(&bytes).unwrap();
    }
    let jar = Jar { file: file("l.jar", jar.finish().unwrap().into_inner()), role: JarRole::Library };
    let library = Classpath { classes: Vec::new(), jars: vec![jar] };
    let main = file("Main.java", "class Main { static void main() { assert false : lib.L.v(); } }");
    assert_eq!(run(&compile(&[main], &library).unwrap()), "java.lang.AssertionError: 11 @Main.main:1");
}

#[test]
fn inputs_arrive_in_order_and_then_as_zeros() {
    use InputSource::{Clock, Nondet, Random};
    use InputValue::*;
    let classes = main_of(
        "java.util.function.IntSupplier next = Verifier::nondetInt;
         java.util.function.Supplier<Random> dice = Random::new;
         assert false : List.of(System.nanoTime(), Verifier.nondetBoolean(), Verifier.nondetByte(),
            (int) Verifier.nondetChar(), Verifier.nondetShort(), next.getAsInt(), Verifier.nondetLong(),
            Verifier.nondetFloat(), Verifier.nondetDouble(), Verifier.nondetString().equals(\"a\\ud800\"),
            Verifier.nondetObject(Integer.class, () -> Verifier.nondetInt()), Math.random(),
            new Random().nextInt() == 5, dice.get().nextInt(7) == 6,
            new Date().getTime(), java.time.LocalDate.now());",
    );
    let nondet = [Boolean(true), Byte(-2), Char(65535), Short(-4), Int(-5), Long(i64::MIN), Float(-0.5)];
    let nondet = nondet.into_iter().chain([Double(f64::NAN), String(vec![0x61, 0xd800])]).map(|value| (Nondet, value));
    let others = [(Clock, Long(9)), (Random, Double(0.25)), (Random, Int(5)), (Random, Int(6)), (Clock, Long(10))];
    let replayed = run_with(&classes, Property::ValidAssert, &nondet.chain(others).collect::<Vec<_>>());
    let expected =
        "[9, true, -2, 65535, -4, -5, -9223372036854775808, -0.5, NaN, true, 0, 0.25, true, true, 10, 1970-01-01]";
    assert!(replayed.contains(expected), "{replayed}");
}

#[test]
fn a_caught_assertion_error_is_seen_where_it_is_thrown() {
    let classes = program(
        "static class Own extends AssertionError {}
         Main(int x) { this(switch (x) { case 0 -> throw new Own(); default -> \"\"; }); assert x > 0; }
         Main(String s) {}
         public static void main(String[] args) { while (true) try { new Main(0); } catch (Throwable t) {} }",
    );
    assert_eq!(run(&classes), "Main$Own:  @Main.<init>:2 @Main.main:4");
    assert_eq!(run(&program("static { assert false; } void main() {}")), "java.lang.AssertionError:  @Main.<clinit>:1");
}

#[test]
fn only_a_runtime_exception_that_leaves_the_entry_counts() {
    let run = |classes| run_with(&classes, Property::NoRuntimeException, &[]);
    let cast = run(main_of("try { assert false; } catch (Error e) { Object o = new Main(); String s = (String) o; }"));
    assert!(cast.contains("Main is in unnamed module of loader 'app';") && cast.ends_with(") @Main.main:1"), "{cast}");
    let inside = run(program("void main() { System.out.println(\"S\"); new ArrayList<>().iterator().next(); }"));
    assert!(inside.starts_with("java.util.NoSuchElementException:  @java.util.ArrayList$Itr.next:"), "{inside}");
    let initialiser = run(program("static int x = 1 / new int[0].length; static void main() {}"));
    assert_eq!(initialiser, "the program threw java.lang.ExceptionInInitializerError");
}

#[test]
fn other_endings_are_divergences() {
    assert_eq!(run(&main_of("System.out.close();")), "the program returned normally");
    assert_eq!(run(&main_of("Verifier.assume(false); assert false;")), "the inputs broke an assumption");
    assert_eq!(run(&main_of("System.exit(4); assert false;")), "the JVM stopped with exit status: 4");
    let classpath = &main_of("while (true) {}");
    let witness = Witness::default();
    let replay = of_main(classpath, Property::ValidAssert, &witness);
    assert_eq!(describe(REPLAYER.replay(&replay, &within(0.2))), "the run did not end in time");
}

#[test]
fn the_stack_is_large() {
    let classes =
        program("static int f(int n) { return n == 0 ? 0 : 1 + f(n - 1); } void main() { assert f(1000000) < 0; }");
    assert_eq!(run(&classes), "java.lang.AssertionError:  @Main.main:1");
}

#[test]
fn a_job_leaves_nothing_for_the_next() {
    let classes = program(
        "static int runs;
         void main() { assert false : runs++ + \" \" + System.setProperty(\"seen\", \"yes\"); }",
    );
    for _ in 0..2 {
        assert_eq!(run(&classes), "java.lang.AssertionError: 0 null @Main.main:2");
    }
}

#[test]
fn only_self_contained_classes_share_a_jvm() {
    let shares = |members| {
        let classes = program(members).classes;
        let mut parsed = classes.into_iter().map(|class| crate::program::ClassFile::parse(class.bytes).unwrap());
        parsed.all(|(file, class)| isolation::is_self_contained(&file, &class))
    };
    assert!(shares(
        "void f(Map<String, Integer> m) { m.forEach((k, v) -> System.out.println(k + v)); assert m == null; }"
    ));
    assert!(!shares("void f() { Locale.setDefault(Locale.ROOT); }"));
    assert!(!shares("void f() { getClass().getClassLoader(); }"));
    assert!(!shares("class T extends Thread {}"));
    assert!(!shares("protected void finalize() {}"));
}

#[test]
fn a_replay_is_confined_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (existing, new) = (folder.path().join("existing"), folder.path().join("new"));
    std::fs::write(&existing, "kept").unwrap();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let classpath = &program(&format!(
        "static boolean works(java.util.concurrent.Callable<?> action) {{
             try {{ return !Boolean.FALSE.equals(action.call()); }} catch (Throwable refused) {{ return false; }}
         }}
         void main() {{ assert false : List.of(
             works(() -> new java.io.FileInputStream({existing:?})),
             works(() -> new java.io.File({existing:?}).delete()),
             works(() -> new java.io.File({existing:?}).setReadOnly()),
             works(() -> new java.io.FileOutputStream({new:?})),
             works(() -> new java.net.Socket(\"127.0.0.1\", {port})),
             works(() -> new ProcessBuilder(System.getProperty(\"java.home\") + \"/bin/java\", \"-version\").start()),
             System.getenv(\"PATH\") != null); }}"
    ));
    let witness = Witness::default();
    let replay = of_main(classpath, Property::ValidAssert, &witness);
    let replayed = describe(Replayer::new(JDK.clone(), Confinement::Required).replay(&replay, &within(120.0)));
    let expected = match sandbox::Sandbox::new(&JDK) {
        Some(_) => "[false, false, false, false, false, false, false]",
        None => "unavailable",
    };
    assert!(replayed.contains(expected), "{replayed}");
    assert!(existing.exists() && !new.exists() && listener.accept().is_err());
}

#[test]
fn an_unusable_jdk_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let error = || Jdk::find(Some(folder.path())).err().unwrap().to_string();
    assert!(error().contains("is not a JDK"));
    std::fs::write(folder.path().join("release"), "JAVA_VERSION=\"1.8.0_392\"\n").unwrap();
    assert!(error().contains("holds Java 1.8.0_392, which is too old"));
}
