//! `cupper lsp`, driven by headless Neovim.

mod protocol;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::terminal::run;
use crate::support::{folder, jvm, server};

const PRICES: &str = "package shop;

public class Prices {
    public static int each(int total,
                           int count) {
        return Rounding.down(total, count);
    }

    public static int twice(int price) {
        return 2 * price;
    }
}
";
const ROUNDING: &str = "package shop; class Rounding { static int down(int a, int b) { return a / b; } }";

const STOCK: &str = "package shop;

public class Stock {
    public static int known(int n) {
        return 1 / n;
    }
    public static int excluded(int n) {
        return 2 / n;
    }
    public static int refuses(int n) {
        if (n < 0) throw new IllegalArgumentException();
        return n;
    }
    // More
}
";
const MORE: &str = "public static int at(int[] counts, int shelf) {
        return counts[shelf];
    }
    public static int endless(long x) {
        for (long y = 1; y != 0; ) y = y * 6364136223846793005L + 1;
        return 1 / (int) (x - x);
    }";

/// Opens `file` and plays one of the scenes of `session.lua`. Returns what the editor saw.
fn edit(home: &Path, file: &str, scene: &str) -> Value {
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "--clean", "-n", "-c", "luafile tests/it/lsp/session.lua"]).arg(home.join(file));
    nvim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"].map(|name| (name, home)));
    nvim.env("CUPPER", env!("CARGO_BIN_EXE_cupper")).env("CUPPER_SERVER", server()).env("SCENE", scene);
    let seen: Value = serde_json::from_str(&jvm::stdout(&mut nvim)).unwrap();
    assert_eq!(seen["exit_code"], 0);
    seen
}

#[test]
fn an_editor_shows_lenses_findings_and_progress() {
    let files = folder(&[
        ("my app/shop/Prices.java", PRICES),
        ("my app/shop/Rounding.java", ROUNDING),
        ("my app/shop/Unrelated.java", "does not compile"),
    ]);
    let seen = edit(files.path(), "my app/shop/Prices.java", "editing");
    assert_eq!(seen["lenses"], json!(["4 Verify (violation)", "9 Verify (safe)"]));
    let [finding] = &seen["on_open"].as_array().unwrap()[..] else { panic!("{seen:#}") };
    let finding = finding.as_str().unwrap();
    assert!(finding.starts_with("6 ERROR java.lang.ArithmeticException") && finding.contains("count = 0"), "{finding}");
    assert_eq!(seen["inline"], json!(["6 total = 0, count = 0"]));
    assert_eq!(seen["after_edit"], json!(["4 Verify", "9 Verify"]));
    assert_eq!(seen["after_click"], json!(["4 Verify", "9 Verify (safe)"]));
    assert_eq!(seen["after_fix"], json!([]));
}

#[test]
fn a_projects_settings_and_baseline_hold_and_the_actions_work() {
    let file = "src/main/java/shop/Stock.java";
    let files = folder(&[(file, STOCK), ("cupper.toml", "exclude = ['*.excluded']")]);
    run(files.path(), &["check", "--effort=0.2", "--write-baseline"]).expect(0, &["with 1 finding"]);
    std::fs::write(files.path().join(file), STOCK.replace("// More", MORE)).unwrap();

    let seen = edit(files.path(), file, "actions");
    let starts = |key: &str| -> Vec<String> {
        let words = |it: &Value| it.as_str().unwrap().splitn(3, ' ').take(2).collect::<Vec<_>>().join(" ");
        seen[key].as_array().unwrap().iter().map(words).collect()
    };
    assert_eq!(starts("on_open"), ["5 INFO", "15 ERROR", "17 HINT"], "{seen:#}");
    assert_eq!(starts("after_ignore"), ["5 INFO", "18 HINT"], "{seen:#}");
    assert_eq!(seen["deeper"], json!("Search deeper"));

    let classpath = jvm::debian(&["junit-jupiter-api", "junit-platform-commons", "opentest4j", "apiguardian-api"]);
    let runner = "package shop; class Runner { public static void main(String[] a) throws Throwable {
        var test = StockAtTest.class.getDeclaredMethods()[0];
        try { test.invoke(new StockAtTest()); } catch (Exception e) { System.out.print(e.getCause().getClass()); } } }";
    std::fs::write(files.path().join("src/test/java/shop/Runner.java"), runner).unwrap();
    jvm::compile(&files.path().join("src"), files.path(), &classpath);
    let printed = jvm::stdout(jvm::java().arg("-cp").arg(files.path()).arg("shop.Runner"));
    assert_eq!(printed, "class java.lang.ArrayIndexOutOfBoundsException");
}
