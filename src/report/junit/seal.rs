//! The first line of a generated file, by which a later run knows whether the user has edited it.

const NOTICE: &str = "// Written by Cupper, which replaces this file until you edit it. Checksum ";

pub fn seal(text: &str) -> String {
    format!("{NOTICE}{}\n{text}", &blake3::hash(text.as_bytes()).to_hex()[..16])
}

/// Whether a file is as Cupper wrote it. Git and editors may have changed its line ends or added a byte order mark.
pub fn is_unedited(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
    text.split_once('\n').is_some_and(|(_, rest)| seal(rest) == text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_breaks_the_seal() {
        let sealed = seal("class A {\n}\n");
        assert!(is_unedited(sealed.as_bytes()));
        assert!(is_unedited(format!("\u{feff}{}", sealed.replace('\n', "\r\n")).as_bytes()));
        for edited in [sealed.replace('A', "B"), format!("// Mine\n{sealed}"), "class A {\n}\n".into(), String::new()] {
            assert!(!is_unedited(edited.as_bytes()), "{edited}");
        }
    }
}
