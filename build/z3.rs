//! Links the pinned Z3.

pub fn link() -> crate::Result {
    let folder = format!("{}/.cache/cupper/z3-5.4.1", std::env::var("HOME")?);
    println!("cargo:rustc-link-search=native={folder}");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    Ok(())
}
