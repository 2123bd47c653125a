//! `clforge init` on manifests as they are found.

use crate::support::{Run, assert_has, clforge, tree};
use std::fs;

#[test]
fn a_manifest_keeps_its_mark_its_line_ends_and_its_link() {
    let manifest = "\u{feff}# Mine.\r\n[package]\r\nname = \"mine\"\r\nbuild = false\r\n";
    let root = tree(&[("real.toml", manifest)]);
    std::os::unix::fs::symlink("real.toml", root.path().join("Cargo.toml")).unwrap();
    let init = || clforge().arg("init").arg(root.path()).ok().stdout;
    assert_has(&init(), &["`build = false` must go"]);

    let text = fs::read_to_string(root.path().join("real.toml")).unwrap();
    assert!(text.starts_with(manifest), "{text:?}");
    assert_has(&text, &["\r\n[build-dependencies]\r\nclforge = "]);
    assert_has(&init(), &["kept   build.rs\n"]);
}
