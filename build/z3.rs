//! Tells the executable where Z3 is: the one in `CUPPER_Z3_DIR`, or else a pinned prebuilt one, which is fetched on first use.
//!
//! The choice is made here, not in the Makefile, so that `cargo install` makes it too.

use std::ffi::c_uint;
use std::path::{Path, PathBuf};
use std::process::Command;

const REQUIREMENTS: &str = "build/z3-requirements.txt";
const LIBRARY: &str = "libz3.so";
const OLDEST: [c_uint; 3] = [5, 4, 1];

pub fn locate() -> crate::Result {
    println!("cargo:rerun-if-env-changed=CUPPER_Z3_DIR");
    println!("cargo:rerun-if-changed={REQUIREMENTS}");
    let folder = match std::env::var_os("CUPPER_Z3_DIR") {
        Some(folder) => std::path::absolute(folder)?,
        None => pinned()?,
    };
    let library = folder.join(LIBRARY);
    let advice = "Unset CUPPER_Z3_DIR to use the pinned Z3, or set it to the folder of a newer libz3.so.";
    let version = version(&library).ok_or_else(|| format!("cannot load {}. {advice}", library.display()))?;
    if version < OLDEST {
        let [found, oldest] = [version, OLDEST].map(|[major, minor, patch]| format!("{major}.{minor}.{patch}"));
        return Err(format!("{} is Z3 {found}, and Cupper needs {oldest} or later. {advice}", library.display()).into());
    }
    println!("cargo:rerun-if-changed={}", library.display());
    // The first is where `make package` puts the library.
    println!("cargo:rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib/cupper:{}", folder.display());
    Ok(())
}

/// Kept beside what `cargo install` installs, which needs it for as long as it stays.
fn pinned() -> crate::Result<PathBuf> {
    let requirements = std::fs::read_to_string(REQUIREMENTS)?;
    let version = requirements.split_whitespace().find_map(|word| word.strip_prefix("z3-solver=="));
    let cargo_home =
        std::env::var_os("CARGO_HOME").map(PathBuf::from).or(std::env::home_dir().map(|home| home.join(".cargo")));
    let tools = cargo_home.ok_or("neither CARGO_HOME nor HOME is set")?.join("cupper");
    let folder = tools.join(format!("z3-{}", version.ok_or("no version of Z3 is pinned")?));
    if !folder.exists() {
        let scratch = tools.join(format!("download-{}", std::process::id()));
        let fetched = fetch(&scratch).and_then(|()| install(&scratch.join("z3/lib"), &folder));
        let _ = std::fs::remove_dir_all(scratch);
        // Another build may have fetched it meanwhile.
        if let (Err(error), false) = (fetched, folder.exists()) {
            let advice = "Run `make build`, which installs pip, or set CUPPER_Z3_DIR to the folder of a libz3.so.";
            return Err(format!("cannot fetch Z3: {error}. {advice}").into());
        }
    }
    Ok(folder)
}

fn fetch(target: &Path) -> crate::Result {
    let mut pip = Command::new("python3");
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-compile",
        "--only-binary=:all:",
        "--require-hashes",
    ]);
    let status = pip.args(["--requirement", REQUIREMENTS, "--target"]).arg(target).status()?;
    if status.success() { Ok(()) } else { Err(format!("pip ended with {status}").into()) }
}

/// Cargo takes a watched file that is newer than the start of this script for changed, and would build all again.
fn install(fetched: &Path, folder: &Path) -> crate::Result {
    std::fs::File::open(fetched.join(LIBRARY))?.set_modified(std::fs::metadata(REQUIREMENTS)?.modified()?)?;
    Ok(std::fs::rename(fetched, folder)?)
}

/// Asks the library itself, since headers and pkg-config may describe another.
fn version(library: &Path) -> Option<[c_uint; 3]> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint, *mut c_uint);
    let [mut major, mut minor, mut patch, mut revision] = [0; 4];
    // SAFETY: Z3's initialisers have no preconditions, and z3_api.h gives Z3_get_version this type.
    unsafe {
        let library = libloading::Library::new(library).ok()?;
        library.get::<GetVersion>("Z3_get_version").ok()?(&mut major, &mut minor, &mut patch, &mut revision);
    }
    Some([major, minor, patch])
}
