//! What clforge does for a whole crate: its commands with no path, the editor, tests and libraries.

mod commands;
mod editor;
mod exposed;
mod library;

use crate::support::{Project, clforge, copy_tree, example, repo};
use std::{fs, path::Path, process::Command};

/// The command in `folder`, with the tests' settings for the Cargo that it runs.
fn clforge_in(folder: &Path, words: &str) -> Command {
    let mut command = clforge();
    for (name, value) in crate::support::cargo(folder).get_envs() {
        command.env(name, value.unwrap());
    }
    command.current_dir(folder).args(words.split_whitespace());
    command
}

/// A copy of `examples/library`. Its packages' names end in `suffix`, as tests share a target folder.
fn workspace(suffix: &str) -> Project {
    let project = Project::new(&format!("workspace-{suffix}"));
    fs::remove_file(project.root.join("build.rs")).unwrap();
    let original = example("library").root;
    project.file("Cargo.toml", fs::read(original.join("Cargo.toml")).unwrap());
    for name in ["colour", "poster"] {
        copy_tree(&original.join(name), &project.root.join(name));
        let manifest = format!("{name}/Cargo.toml");
        for _ in 0..2 {
            project.edit(&manifest, "../../..", repo().to_str().unwrap());
        }
        project.edit(
            &manifest,
            &format!("name = \"{name}"),
            &format!("name = \"{name}-{suffix}"),
        );
    }
    let renamed = format!("colour = {{ package = \"colour-{suffix}\",");
    project.edit("poster/Cargo.toml", "colour = {", &renamed);
    project
}
