//! Links lp_solve and sets `cfg(lp_solve)`, if its static library is installed. Also passes on the
//! version of the compiler, for the manual.

use std::path::PathBuf;
use std::process::Command;

fn main() {
    let rustc = std::env::var_os("RUSTC").expect("Cargo names the compiler");
    let version = Command::new(rustc).arg("--version").output().expect("the compiler runs").stdout;
    let version = String::from_utf8_lossy(&version);
    println!("cargo::rustc-env=RUSTC_VERSION={}", version.split(" (").next().unwrap_or_default());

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
