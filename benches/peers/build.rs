//! Links lp_solve and sets `cfg(lp_solve)`, if its static library is installed.

use std::path::PathBuf;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(lp_solve)");
    println!("cargo::rerun-if-env-changed=LP_SOLVE_DIR");
    let directory = std::env::var_os("LP_SOLVE_DIR").map_or("/usr/lib".into(), PathBuf::from);
    let library = directory.join("liblpsolve55_pic.a");
    // While the file is missing, this makes every build look for it again.
    println!("cargo::rerun-if-changed={}", library.display());
    if library.exists() {
        println!("cargo::rustc-cfg=lp_solve");
        println!("cargo::rustc-link-search={}", directory.display());
        println!("cargo::rustc-link-lib=static=lpsolve55_pic");
        println!("cargo::rustc-link-lib=colamd");
    }
}
