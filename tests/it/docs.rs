//! Holds the manual to the code, where doctests cannot.

use crate::support::{Run, assert_has, repo};
use std::path::PathBuf;
use std::{fs, process::Command};

/// The files under `folders` whose names match `pattern`, with their texts.
pub fn files(folders: &[&str], pattern: &str) -> Vec<(PathBuf, String)> {
    let mut find = Command::new("find");
    find.current_dir(repo()).args(folders);
    let found = find
        .args([
            "-name", "target", "-prune", "-o", "-name", pattern, "-print",
        ])
        .ok();
    let paths = found.stdout.lines().map(|path| repo().join(path));
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    files(
        &["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "docs"],
        "*.md",
    )
}

/// Each text that follows `start`, up to `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start)
        .skip(1)
        .map(move |rest| rest.split(end).next().unwrap())
}

#[test]
fn all_rust_code_is_compiled_as_a_doctest_or_in_an_example() {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let crates = files(&["examples", "tests/crates"], "*.rs");
    let code: String = crates.iter().map(|(_, text)| squeeze(text)).collect();
    let doctested = fs::read_to_string(repo().join("src/manual.rs")).unwrap();
    for (path, text) in pages().iter().filter(|(_, text)| text.contains("```rust")) {
        assert_has(&doctested, &[path.file_name().unwrap().to_str().unwrap()]);
        for part in between(text, "```rust,ignore", "```").flat_map(|block| block.split("// …")) {
            assert!(code.contains(&squeeze(part)), "{}:{part}", path.display());
        }
    }
}

#[test]
fn links_lead_somewhere() {
    for (path, text) in pages() {
        for link in between(&text, "](", ")").filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            assert!(target.exists(), "{}: {link}", path.display());
            if !heading.is_empty() {
                let page = fs::read_to_string(target).unwrap().to_lowercase();
                assert_has(&page.replace(' ', "-"), &[&format!("#-{heading}\n")]);
            }
        }
    }
}

#[test]
fn every_listed_variable_is_read() {
    let sources: String = files(&["src"], "*.rs")
        .into_iter()
        .map(|(_, text)| text)
        .collect();
    let page = fs::read_to_string(repo().join("docs/variables.md")).unwrap();
    for name in between(&page, "`CLFORGE_", "`") {
        assert_has(&sources, &[&format!("\"CLFORGE_{name}\"")]);
    }
}
