//! `include_dir` notices neither new nor changed files by itself.

fn main() {
    println!("cargo::rerun-if-changed=suite");
}
