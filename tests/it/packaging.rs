//! Code is checked however it is packed, and what is left out is named.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::support::terminal::{Ran, run};
use crate::support::{folder, jvm};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
const BUG: &str = "java.lang.ArithmeticException";

const SOURCES: [(&str, &str); 9] = [
    ("Fine", "public class Fine { public static int f(int x) { return x; } }"),
    ("Buggy", "public class Buggy { public static int f(int x) { return 1 / x; } }"),
    ("App", "public class App { public static void main(String[] args) { Fine.f(0); } }"),
    ("Caller", "public class Caller { public static void main(String[] args) { Buggy.f(0); } }"),
    ("Orphan", "public class Orphan extends Fine { public static void g() {} }"),
    ("Rule", "public interface Rule { int apply(int x); }"),
    ("Base", "public abstract class Base implements Rule {}"),
    ("Ratio", "public class Ratio extends Base { public int apply(int x) { return 1 / x; } }"),
    ("Rules", "public class Rules { public static int run(Rule rule, int x) { return rule.apply(x); } }"),
];

/// The class file of one of `SOURCES`, which are in the package `p`.
fn class(name: &str) -> Vec<u8> {
    static CLASSES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let files = Disk::new();
        SOURCES.iter().for_each(|(name, _)| files.write(&format!("{name}.java"), source(name)));
        jvm::compile(files.0.path(), files.0.path(), "");
        SOURCES.iter().map(|(name, _)| std::fs::read(files.0.path().join(format!("p/{name}.class"))).unwrap()).collect()
    });
    CLASSES[SOURCES.iter().position(|source| source.0 == name).unwrap()].clone()
}

fn source(name: &str) -> String {
    format!("package p; {}", SOURCES.iter().find(|source| source.0 == name).unwrap().1)
}

/// Each path that ends in `.class` holds that class; `others` come with their contents.
fn jar(classes: &[&str], others: &[(&str, &[u8])]) -> Vec<u8> {
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let classes = classes.iter().map(|path| (format!("{path}.class"), class(path.rsplit('/').next().unwrap())));
    for (path, bytes) in others.iter().map(|&(path, bytes)| (path.into(), bytes.into())).chain(classes) {
        jar.start_file(path, SimpleFileOptions::default()).unwrap();
        jar.write_all(&bytes).unwrap();
    }
    jar.finish().unwrap().into_inner()
}

struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        Self(folder(&[]))
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn write_classes(&self, folder: &str, names: &[&str]) {
        names.iter().for_each(|name| self.write(&format!("{folder}/p/{name}.class"), class(name)));
    }

    fn verify(&self, args: &str) -> Ran {
        let args: Vec<_> = ["verify", "--property=no-runtime-exception"].into_iter().chain(args.split(' ')).collect();
        run(self.0.path(), &args)
    }
}

#[track_caller]
fn assert_no_warning(text: &str) {
    assert!(!text.contains("warning"), "{text}");
}

#[test]
fn every_jar_that_is_named_is_checked() {
    let disk = Disk::new();
    disk.write("jars/a.jar", jar(&["p/Fine"], &[(MANIFEST, b"Class-Path: b.jar\n")]));
    disk.write("jars/b.jar", jar(&["p/Buggy"], &[]));
    disk.write_classes("classes", &["Fine"]);
    for paths in ["jars/a.jar jars/b.jar", "jars", "classes jars/b.jar"] {
        assert_no_warning(&disk.verify(paths).expect(1, &["p.Fine.f", BUG]));
    }
    assert_no_warning(&disk.verify("classes --classpath jars/b.jar").expect(0, &["p.Fine.f"]));
    disk.verify("classes --classpath jars/b.jar --entry p.*").expect(0, &["not checked: jars/b.jar"]);
    disk.write("classes/lib/b.jar", jar(&["p/Buggy"], &[]));
    disk.verify("classes").expect(0, &["taken as libraries, and not checked: classes/lib/b.jar"]);
}

#[test]
fn an_implementation_in_a_jar_is_used() {
    let disk = Disk::new();
    disk.write("all.jar", jar(&["p/Rule", "p/Base", "p/Ratio", "p/Rules"], &[]));
    disk.write("ratio.jar", jar(&["p/Base", "p/Ratio"], &[]));
    disk.write_classes("classes", &["Rule", "Rules"]);
    for paths in ["all.jar", "classes --classpath ratio.jar"] {
        disk.verify(&format!("{paths} --entry p.Rules.run")).expect(1, &[BUG, "at p.Ratio.apply"]);
    }
}

#[test]
fn a_versioned_class_is_checked_or_named() {
    let disk = Disk::new();
    let multi_release = [(MANIFEST, &b"Multi-Release: true\r"[..])];
    disk.write("old.jar", jar(&["p/Fine", "META-INF/versions/11/p/Buggy"], &multi_release));
    assert_no_warning(&disk.verify("old.jar").expect(1, &[BUG]));
    disk.write("new.jar", jar(&["p/Fine", "META-INF/versions/99/p/Buggy"], &multi_release));
    disk.verify("new.jar").expect(0, &["skipped p.Buggy of new.jar: in META-INF/versions/99"]);
    disk.write("plain.jar", jar(&["p/Fine", "META-INF/versions/11/p/Buggy"], &[]));
    disk.verify("plain.jar").expect(0, &["skipped p.Buggy of plain.jar", "lacks Multi-Release"]);

    disk.write_classes("classes", &["Fine"]);
    disk.write_classes("classes/META-INF/versions/99", &["Buggy"]);
    disk.verify("classes").expect(0, &["skipped p.Buggy of classes/META-INF/versions/99/p/Buggy.class"]);
    disk.write_classes("classes/META-INF/versions/11", &["Buggy"]);
    disk.verify("classes").expect(1, &[BUG]);
}

#[test]
fn a_class_given_twice_is_named_if_its_code_differs() {
    let disk = Disk::new();
    disk.write("mended/Buggy.java", source("Buggy").replace("1 / x", "x"));
    disk.write("moved/Buggy.java", format!("\n\n{}", source("Buggy").replace('x', "other")));
    disk.write_classes("classes", &["Buggy"]);
    disk.write("a.jar", jar(&["p/Buggy"], &[]));
    let twice = "given twice with different code, and the one in p/Buggy.class (from source) is used";
    disk.verify("mended classes").expect(0, &["skipped p.Buggy of classes/p/Buggy.class", twice]);
    disk.verify("mended a.jar --entry p.Buggy.f").expect(0, &["skipped p.Buggy of a.jar", twice]);
    assert_no_warning(&disk.verify("moved classes a.jar").expect(1, &[BUG]));

    jvm::compile(&disk.0.path().join("mended"), &disk.0.path().join("mended"), "");
    let mended = std::fs::read(disk.0.path().join("mended/p/Buggy.class")).unwrap();
    disk.write("b.jar", jar(&[], &[("p/Buggy.class", &mended)]));
    disk.verify("b.jar a.jar").expect(0, &["skipped p.Buggy of a.jar", "the one in b.jar is used"]);
}

#[test]
fn choosing_a_main_says_how_to_check_the_rest() {
    let disk = Disk::new();
    disk.write_classes("shop/target/classes", &["App", "Fine", "Buggy"]);
    disk.write("shop/pom.xml", "");
    disk.write("shop/extra/src/main/java/Later.java", "");
    let note = "checking only from p.App.main; --entry '*' also checks the other 2 public methods";
    disk.verify("shop").expect(0, &[note, "skipped shop/extra: the module is not built"]);
    disk.verify("shop --entry *").expect(1, &[BUG]);
}

#[test]
fn a_class_that_cannot_be_linked_is_skipped_by_name() {
    let disk = Disk::new();
    let skipped = "skipped p.Orphan: class p.Fine is not among the job's files";
    disk.write("a.jar", jar(&["p/Orphan", "p/Buggy"], &[("p/Torn.class", b"\xca\xfe")]));
    disk.verify("a.jar").expect(1, &[BUG, skipped, "skipped p.Torn: the class file is truncated"]);
    disk.write_classes("classes", &["Orphan", "Buggy"]);
    disk.verify("classes").expect(1, &[BUG, skipped]);
    disk.write("alone.jar", jar(&["p/Orphan"], &[]));
    disk.verify("alone.jar").expect(2, &["class p.Fine is not among"]);
    disk.verify("alone.jar --entry p.*").expect(2, &[skipped]);
}

#[test]
fn a_manifest_gives_the_main_class_and_the_class_path_as_it_does_to_the_jvm() {
    let disk = Disk::new();
    disk.write("my libs/first.jar", jar(&[], &[(MANIFEST, b"Class-Path: ../app.jar ../classes/\n")]));
    disk.write_classes("classes", &["Buggy"]);
    for end in ["\n", "\r\n", "\r"] {
        let lines =
            ["Manifest-Version: 1.0", "Main-Class: p.Caller", "Class-Path: gone.jar my%20li", " bs/first.jar", ""];
        disk.write("app.jar", jar(&["p/Caller"], &[(MANIFEST, lines.join(end).as_bytes())]));
        assert_no_warning(&disk.verify("app.jar").expect(1, &[BUG, "at p.Caller.main"]));
        let jvm = jvm::java().current_dir(&disk.0).args(["-jar", "app.jar"]).output().unwrap();
        assert!(String::from_utf8_lossy(&jvm.stderr).contains(BUG), "{jvm:?}");
    }
}

#[test]
fn spring_boot_jars_and_wars_are_checked_with_the_libraries_inside_them() {
    let disk = Disk::new();
    let manifest = b"Main-Class: org.springframework.boot.loader.JarLauncher\nStart-Class: p.App\n";
    let library = jar(&["p/Fine", "p/Buggy"], &[]);
    for (name, root) in [("app.jar", "BOOT-INF"), ("app.war", "WEB-INF")] {
        let [app, caller, nested] = ["classes/p/App", "classes/p/Caller", "lib/l.jar"].map(|it| format!("{root}/{it}"));
        let loader = "org/springframework/boot/loader/JarLauncher.class";
        disk.write(name, jar(&[&app, &caller], &[(MANIFEST, manifest), (&nested, &library), (loader, b"")]));
        let library = format!("not checked: {name}!/{nested}");
        let text = disk.verify(name).expect(1, &["p.App.main", "at p.Caller.main", "confirmed on a real", &library]);
        assert!(!text.contains("JarLauncher"), "{text}");
    }
}

#[test]
fn a_stub_never_stands_for_the_entry_and_idle_options_are_named() {
    let disk = Disk::new();
    disk.write_classes("classes", &["Fine", "Buggy", "Caller"]);
    let verify = |args: &str| disk.verify(&format!("classes {args}"));
    verify("--entry p.Buggy.f --stub p.B*").expect(2, &["--stub p.B* matches the entry p.Buggy.f"]);
    verify("--stub *.main").expect(2, &["matches the entry p.Caller.main"]);
    verify("--entry *.f --stub p.Buggy").expect(0, &["p.Fine.f", "skipped p.Buggy.f: matched by --stub p.Buggy"]);
    verify("--entry *.f --stub p.*").expect(2, &["no public method that can be checked matches *.f"]);

    verify("--entry p.Buggy.f --stub *.run").expect(1, &[BUG]);

    let idle = ["--stub p.Bugy matches no class or method", "--allow String has no effect"];
    verify("--entry p.Fine.f --stub p.Bugy --allow String").expect(0, &idle);
    let options = "--stub p.Buggy.f --stub *.main --stub java.lang.Object.wait --allow IOException";
    assert_no_warning(&verify(&format!("--entry p.Fine.f {options}")).expect(0, &[]));
}

#[test]
fn constructors_are_entries_only_when_asked_for() {
    let disk = Disk::new();
    let members = "public Box() {} public Box(int n) { n = 1 / n; } public static void f() {}";
    disk.write("Box.java", format!("public class Box {{ {members} }}"));
    disk.verify("Box.java --entry Box.<init>()").expect(0, &["Box.<init>()"]);
    for entry in ["Box.<init>", "Box.<init>(int)", "*.<init>"] {
        disk.verify(&format!("Box.java --entry {entry}")).expect(1, &["Box.<init>(int)", BUG]);
    }
    assert!(!disk.verify("Box.java --entry Box.*").expect(0, &["Box.f"]).contains("<init>"));
}
