//! What has changed since a revision, as git tells it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::files::extension;
use super::{Result, about};
use crate::api;
use crate::report::Sources;
use crate::report::comments::{self, Line};

const DIFF: [&str; 6] = ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative"];

fn git(folder: &Path, args: &[&str]) -> Result<String> {
    output_of(folder, args).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn output_of(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    git.arg("--literal-pathspecs").args(args).current_dir(Path::new(".").join(folder)).stdin(Stdio::null());
    let output = git.output().map_err(|error| format!("cannot run git: {error}"))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(format!("git: {}", String::from_utf8_lossy(&output.stderr).trim())),
    }
}

fn commit(folder: &Path, revision: &str) -> Result<String> {
    git(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
}

/// The path and the contents of each Java file beneath the current folder at a revision: those in `src/main/java`, if
/// there are any.
pub fn sources_at(revision: &str) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (here, commit) = (Path::new(""), commit(Path::new(""), revision)?);
    let listed = git(here, &["ls-tree", "-r", "--name-only", "-z", commit.trim()])?;
    let mut names: Vec<_> =
        listed.split('\0').filter(|name| name.ends_with(".java") && !name.ends_with("module-info.java")).collect();
    let is_main = |name: &&str| format!("/{name}").contains("/src/main/java/");
    if names.iter().any(is_main) {
        names.retain(is_main);
    }
    let read =
        |name: &str| Ok((name.into(), output_of(here, &["cat-file", "blob", &format!("{}:./{name}", commit.trim())])?));
    names.into_iter().map(read).collect()
}

/// The top of the work tree that holds `folder`.
pub fn repository(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()?.ancestors().find(|it| it.join(".git").exists()).map(Into::into)
}

/// How the files beneath `folder` differ from where the current branch left `revision`, committed or not.
pub fn edits(folder: &Path, revision: &str) -> Result<api::Edits> {
    let commit = commit(folder, revision)
        .map_err(|error| format!("--since {revision} names no commit here; is it fetched? {error}"))?;
    // A shallow clone may have no commit that both share.
    let base = git(folder, &["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);
    let changed = git(folder, &[&DIFF[..], &["--name-only", "-z", base.trim(), "--"]].concat())?;
    let untracked = git(folder, &["ls-files", "--others", "--exclude-standard", "-z"])?;

    let mut edits = api::Edits::default();
    for name in changed.split('\0').chain(untracked.split('\0')).filter(|name| !name.is_empty()) {
        let path = folder.join(name);
        let in_main = format!("/{name}").split_once("/src/main/").map(|(_, rest)| rest.to_owned());
        match (extension(&path).as_str(), in_main) {
            ("java", _) if path.is_file() => edits.edits.extend(edits_of(folder, base.trim(), name)?),
            ("java", _) => {}
            ("kt" | "scala" | "groovy", Some(rest)) => {
                let source = rest.split_once('/').map_or(&*rest, |(_language, source)| source).into();
                edits.edits.push(api::Edit { source, ..api::Edit::default() });
            }
            (_, Some(_)) | ("jar" | "gradle" | "kts" | "properties" | "toml" | "lockfile", _) => edits.libraries = true,
            _ => edits.libraries |= path.ends_with("pom.xml"),
        }
    }
    Ok(edits)
}

/// Leaves out the edits of comments and indentation, and imports that are only added or only removed.
fn edits_of(folder: &Path, base: &str, name: &str) -> Result<Vec<api::Edit>> {
    let path = folder.join(name);
    let text = String::from_utf8_lossy(&std::fs::read(&path).map_err(about(&path))?).into_owned();
    let source = Sources::name_in_run(&path, &text);
    let Ok(old) = git(folder, &["show", &format!("{base}:./{name}")]) else {
        // No method has a line zero, so this stands for the whole file.
        return Ok(vec![api::Edit { source, first_line: 0, last_line: 0 }]);
    };
    let (old, new) = (comments::lines(&old), comments::lines(&text));
    let options = ["--unified=0", "--inter-hunk-context=0", "--ignore-cr-at-eol", "--text", base, "--", name];
    let diff = git(folder, &[&DIFF[..], &options].concat())?;
    let edit = |header: &str| {
        let (before, after) = header.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
        let (before, (first, count)) = (span(before)?, span(after)?);
        let last_line = if count == 0 { first + 1 } else { first + count - 1 };
        let (before, after) = (code(&old, before), code(&new, (first, count)));
        let only_imports = before.iter().chain(&after).all(|line| line.starts_with("import "));
        let differs = before != after && !(only_imports && (before.is_empty() || after.is_empty()));
        differs.then(|| api::Edit { source: source.clone(), first_line: first, last_line })
    };
    Ok(diff.lines().filter_map(edit).collect())
}

/// The first line and the number of lines, from `12,3` or `12`.
fn span(text: &str) -> Option<(u32, u32)> {
    let (first, count) = text.split_once(',').unwrap_or((text, "1"));
    first.parse().ok().zip(count.parse().ok())
}

fn code(lines: &[Line], (first, count): (u32, u32)) -> Vec<&str> {
    let lines = lines.iter().skip((first as usize).saturating_sub(1)).take(count as usize);
    lines.map(|line| line.code.trim()).filter(|code| !code.is_empty()).collect()
}
