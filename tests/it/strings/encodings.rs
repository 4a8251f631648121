//! What reaches Z3, with and without the mechanisms that spare it the theory of strings.

use crate::support;

const SOURCE: &str = r#"
import org.sosy_lab.sv_benchmarks.Verifier;
public class Main {
    public static void main(String[] args) {
        String s = Verifier.nondetString();
        if (s.length() == 2 && s.charAt(0) + 7 == s.charAt(1)) {
            assert !Integer.toOctalString(Verifier.nondetInt()).equals("17");
        }
    }
}"#;

/// All the queries of the job, which must find its violation.
fn recorded(disabled: &str) -> String {
    let folder = support::folder(&[("Main.java", SOURCE)]);
    let (queries, mut verify) = (folder.path().join("queries"), support::cupper());
    verify.args(["verify", "--property", "valid-assert", "--timeout", "120", "--disable", disabled]);
    verify.arg("--data-dir").arg(folder.path().join("data")).arg("--record-queries").arg(&queries);
    let output = verify.arg(folder.path().join("Main.java")).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    let files = std::fs::read_dir(queries).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn the_theory_of_strings_is_used_only_without_inversion_and_cells() {
    assert!(!recorded("search,fuzzing").contains("str."));
    let queries = recorded("search,fuzzing,inversion,cells");
    assert!(["str.from_int", "str.to_code", " 65535))"].iter().all(|piece| queries.contains(piece)), "{queries}");
    assert!(!queries.contains("int2bv"), "{queries}");
}
