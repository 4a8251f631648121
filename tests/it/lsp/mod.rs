//! `cupper lsp`, driven by headless Neovim.

use std::process::Command;

use serde_json::{Value, json};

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

#[test]
fn an_editor_shows_lenses_findings_and_progress() {
    let files = folder(&[
        ("my app/shop/Prices.java", PRICES),
        ("my app/shop/Rounding.java", ROUNDING),
        ("my app/shop/Unrelated.java", "does not compile"),
    ]);
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "--clean", "-n", "-c", "luafile tests/it/lsp/session.lua"]);
    nvim.arg(files.path().join("my app/shop/Prices.java"));
    nvim.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"].map(|name| (name, files.path())));
    nvim.env("CUPPER", env!("CARGO_BIN_EXE_cupper")).env("CUPPER_SERVER", server());
    let seen: Value = serde_json::from_str(&jvm::stdout(&mut nvim)).unwrap();

    assert_eq!(seen["lenses"], json!(["4 Verify", "9 Verify"]));
    assert_eq!(seen["after_click"], json!(["4 Verify", "9 Verify (safe)"]));
    let [finding] = &seen["on_save"].as_array().unwrap()[..] else { panic!("{seen:#}") };
    let finding = finding.as_str().unwrap();
    assert!(finding.starts_with("6 java.lang.ArithmeticException") && finding.contains("count = 0"), "{finding}");
    assert_eq!(seen["after_fix"], json!(0));
    assert_eq!(seen["exit_code"], json!(0));
}
