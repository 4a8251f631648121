//! Gives the classes that a class file names other names, and leaves its strings and members as they are.

use std::sync::Arc;

use super::edit::Editor;
use super::{ClassFile, Parsed};

const CLASS: u8 = 7;
const STRING: u8 = 8;

/// `new_name` gives the new name of each class that has one.
pub fn rename(bytes: Arc<[u8]>, new_name: &dyn Fn(&str) -> Option<String>) -> Parsed<Vec<u8>> {
    let (file, _) = ClassFile::parse(bytes)?;
    let mut editor = Editor::new(&file);
    let text = |index: u16| file.utf8(index).ok().and_then(|bytes| std::str::from_utf8(bytes).ok());
    for index in file.constants() {
        let (tag, mut reader) = file.entry(index)?;
        match tag {
            // One text may serve as a class's name, a member's and a string.
            CLASS if let Some(name) = text(reader.u16()?).and_then(new_name) => editor.repoint(index, &name)?,
            STRING if let Some(same) = text(reader.u16()?).filter(|it| in_descriptor(it, new_name).is_some()) => {
                editor.repoint(index, same)?;
            }
            _ if let Some(renamed) = text(index).and_then(|it| in_descriptor(it, new_name)) => {
                editor.replace_text(index, &renamed)?;
            }
            _ => {}
        }
    }
    editor.finish()
}

/// A descriptor or a generic signature with the new names; `None` if it has none of the old.
fn in_descriptor(text: &str, new_name: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let renamed = |piece: &str| {
        let ty = piece.strip_suffix([';', '<'])?;
        let name = ty.trim_start_matches(|c| "BCDFIJSVZ[+-*".contains(c)).strip_prefix('L')?;
        Some([&ty[..ty.len() - name.len()], &new_name(name)?, &piece[ty.len()..]].concat())
    };
    let pieces = text.split_inclusive(['(', ')', ';', '<', '>', ':', '^']);
    Some(pieces.map(|piece| renamed(piece).unwrap_or_else(|| piece.into())).collect())
        .filter(|all: &String| all != text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_of_classes_change() {
        let renamed = |text| in_descriptor(text, &|name| (name == "Loop").then(|| "a/B".into()));
        assert_eq!(renamed("(IJ[LLoop;LLoops;)LLoop;").unwrap(), "(IJ[La/B;LLoops;)La/B;");
        assert_eq!(renamed("<L:LLoop<*+LLoop;TLoop;>.Loop;>").unwrap(), "<L:La/B<*+La/B;TLoop;>.Loop;>");
        assert_eq!(renamed("Loop"), None);
    }
}
