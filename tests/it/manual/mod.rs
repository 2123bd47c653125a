//! Holds the manual to the code, where doctests cannot.

mod walkthrough;

use crate::support::{Run, assert_has, cargo, repo};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

/// The files under `folders` whose names match `pattern`, with their texts.
pub fn files(folders: &[&str], pattern: &str) -> Vec<(PathBuf, String)> {
    let mut find = Command::new("find");
    find.current_dir(repo()).args(folders);
    let found = find
        .args([
            "-name", "target", "-prune", "-o", "-type", "f", "-name", pattern, "-print",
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

fn read(path: &str) -> String {
    fs::read_to_string(repo().join(path)).unwrap()
}

fn all_text(folders: &[&str], pattern: &str) -> String {
    files(folders, pattern)
        .into_iter()
        .map(|(_, text)| text)
        .collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Each text that follows `start`, up to `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start)
        .skip(1)
        .map(move |rest| rest.split(end).next().unwrap())
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
}

/// The file that a block is, if its first line names one, and that file's text.
fn as_file(block: &str) -> Option<(&str, &str)> {
    let (first, text) = block.split_once('\n')?;
    let name = first.strip_prefix("// ").or(first.strip_prefix("# "))?;
    (!name.contains(' ')).then_some((name, text))
}

/// The file that a link in `page` leads to, which must exist, and the heading in it.
fn follow_link<'a>(page: &Path, link: &'a str) -> (PathBuf, &'a str) {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() {
        page.to_owned()
    } else {
        page.with_file_name(file)
    };
    assert!(target.exists(), "{}: {link}", page.display());
    (target, heading)
}

#[test]
fn every_block_is_run_compiled_or_taken_from_one_that_is() {
    let sources =
        all_text(&["examples", "tests/crates"], "*.rs") + &all_text(&["examples"], "*.cl");
    let (proven, commands) = (
        squeezed(&(sources + &read("docs/tutorial.md"))),
        read(".github/workflows/test.yml"),
    );
    let commands =
        commands + &all_text(&["tests/it", "scripts"], "*.rs") + &read("scripts/example");
    let crate_page = read("src/lib.rs")
        .replace("\n//! ", "\n")
        .replace("\n//!", "\n")
        .replace("```ignore", "```rust,ignore");
    let doctested = read("src/guide.rs");
    for (path, page) in pages()
        .into_iter()
        .chain([("src/lib.rs".into(), crate_page)])
    {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_walked = walkthrough::has_commands(&page);
        for (language, block) in blocks(&page) {
            let place = format!("{}: {block}", path.display());
            match (language, as_file(block)) {
                ("rust" | "rust,no_run", _) => assert_has(&doctested, &[name]),
                ("console" | "console extended" | "diff", _) | (_, Some(_)) if is_walked => {}
                ("no_run", _) => {}
                ("text", _) if name == "pack-format" => {}
                ("toml", _) if name == "lib" => {
                    let manifest = read("examples/library/colour/Cargo.toml")
                        .replace("path = \"../../..\", ", "");
                    assert!(manifest.contains(block), "{place}");
                }
                ("sh", _) => {
                    for command in block
                        .lines()
                        .map(|line| line.split('#').next().unwrap().trim())
                    {
                        assert!(commands.contains(command), "{place}");
                    }
                }
                (_, file) => {
                    for part in file.map_or(block, |it| it.1).split("// …") {
                        assert!(proven.contains(&squeezed(part)), "{place}");
                    }
                }
            }
        }
    }
}

#[test]
fn links_lead_somewhere_in_the_repository_and_in_rustdoc() {
    let in_rustdoc = read("docs/links.txt");
    for (path, text) in pages() {
        let defined = Vec::from_iter(
            text.lines()
                .filter_map(|line| line.strip_prefix('[')?.split_once("]: ")),
        );
        for (label, link) in &defined {
            assert_has(
                &in_rustdoc,
                &[&format!(
                    "[{label}]: crate::guide::{}\n",
                    link.replace(".md", "")
                )],
            );
        }
        for label in between(&text, "][", "]").filter(|it| it.starts_with(char::is_lowercase)) {
            assert!(
                defined.iter().any(|it| it.0 == label),
                "{}: {label}",
                path.display()
            );
        }
        let links = between(&text, "](", ")").chain(defined.iter().map(|it| it.1));
        for link in links.filter(|link| !link.contains("://")) {
            let (target, heading) = follow_link(&path, link);
            if !heading.is_empty() {
                let page = fs::read_to_string(target)
                    .unwrap()
                    .to_lowercase()
                    .replace(['\'', '?', '`'], "");
                assert_has(&page.replace(' ', "-"), &[&format!("#-{heading}\n")]);
            }
        }
    }
}

#[test]
fn docs_rs_shows_the_guide_with_its_links_and_the_features_that_items_need() {
    let manifest = read("Cargo.toml");
    let features = between(&manifest, "docs.rs]\nfeatures = [", "]")
        .next()
        .unwrap()
        .replace('"', "");
    let mut doc = cargo(repo());
    doc.args([
        "rustdoc",
        "--lib",
        "--features",
        &features,
        "--",
        "--cfg=docsrs",
        "-Dwarnings",
    ]);
    // docs.rs has a nightly toolchain.
    doc.env("RUSTC_BOOTSTRAP", "clforge").ok();
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("target/doc/clforge");
    let guide = files(&[root.join("guide").to_str().unwrap()], "index.html");
    assert!(guide.len() > 15);
    for (path, page) in guide {
        for link in between(&page, "<a href=\"", "\"").filter(|it| !it.contains("://")) {
            let (target, heading) = follow_link(&path, link);
            if link.contains("index.html#") {
                assert_has(
                    &fs::read_to_string(target).unwrap(),
                    &[&format!("id=\"{heading}\"")],
                );
            }
        }
    }
    for (item, feature) in [
        ("Build", "bindings"),
        ("Queue", "runtime"),
        ("Finder", "link"),
    ] {
        let page = fs::read_to_string(root.join(format!("struct.{item}.html"))).unwrap();
        assert!(
            page.contains(&format!("crate feature <code>{feature}</code>")),
            "{item}"
        );
    }
}

#[test]
fn every_listed_variable_is_read_and_every_listed_message_is_given() {
    let sources = all_text(&["src"], "*.rs");
    for name in between(&read("docs/variables.md"), "`CLFORGE_", "`") {
        assert_has(&sources, &[&format!("\"CLFORGE_{name}\"")]);
    }
    for message in between(&read("docs/troubleshooting.md"), "\n| `", "`") {
        assert!(sources.contains(message), "{message}");
    }
}
