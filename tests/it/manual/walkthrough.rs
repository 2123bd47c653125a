//! Follows the manual as a reader would: the tutorial from an empty folder, and then each other page in
//! the crate that the tutorial leaves before it ships.
//!
//! A block whose first line names a file is written, and a `diff` is applied. In a `console` block, each
//! line after a command must be in its output, with `…` for any text.

use super::{as_file, blocks, pages, read, squeezed};
use crate::support::{Driver, Run, cargo, copy_tree, out_dir, tool, tree, write};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};
use tempfile::TempDir;

pub(super) fn has_commands(page: &str) -> bool {
    page.contains("\n```console")
}

struct Reader {
    home: TempDir,
    /// The crate's name. Tests share a target folder, so each has its own.
    name: &'static str,
    /// Whether the blocks that need the GPU vendors' tools or `poclcc` are followed.
    is_extended: bool,
}

impl Reader {
    fn root(&self) -> PathBuf {
        self.home.path().join(self.name)
    }

    fn follow(&self, page: &str) {
        for (language, block) in blocks(page) {
            match (language, as_file(block)) {
                ("console extended", _) if !self.is_extended => return,
                ("console" | "console extended", _) => {
                    for step in format!("\n{block}").split("\n$ ").skip(1) {
                        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                        self.run(command, shown);
                    }
                }
                ("diff", _) => {
                    let [file, old, new] = Vec::from_iter(block.lines())[..] else {
                        panic!("{block}")
                    };
                    let path = self.root().join(&file[4..]);
                    let text = fs::read_to_string(&path).unwrap();
                    assert_eq!(text.matches(&old[1..]).count(), 1, "{block}");
                    write(path, text.replace(&old[1..], &new[1..]));
                }
                (_, Some(("generated", excerpt))) => {
                    let mut build = cargo(&self.root());
                    build.arg("build");
                    let bindings =
                        fs::read_to_string(out_dir(build).join("clforge-kernels/bindings.rs"))
                            .unwrap();
                    assert_in_order(&squeezed(&bindings), excerpt.split("// …").map(squeezed));
                }
                (_, Some((file, _))) => write(self.root().join(file), format!("{block}\n")),
                _ => {}
            }
        }
    }

    /// Runs a command in a shell that keeps its folder and variables from the last.
    fn run(&self, command: &str, shown: &str) {
        let mut command = command.replace("orbit", self.name);
        if self.is_extended {
            command = command.replace("~/gpu-tools", tool("gpu").to_str().unwrap());
            command = format!("PATH=$PATH:{:?}\n{command}", tool("pocl7/bin"));
        }
        let script = format!(
            "[ ! -e \"$0\" ] || . \"$0\"\n{command}\nstatus=$?\n{{ export -p; echo \"cd '$PWD'\"; }} >\"$0\"\nexit $status"
        );
        let own = Path::new(env!("CARGO_BIN_EXE_clforge")).with_file_name("");
        let path = env::join_paths(
            [own]
                .into_iter()
                .chain(env::split_paths(&env::var_os("PATH").unwrap())),
        );
        let mut shell = Command::new("bash");
        shell
            .args(["-c", &script])
            .arg(self.home.path().join("state"))
            .current_dir(&self.home);
        shell.envs(
            cargo(self.home.path())
                .get_envs()
                .map(|(name, value)| (name, value.unwrap())),
        );
        let ran = shell.env("PATH", path.unwrap()).on(Driver::Pocl).run();
        let should_fail = shown
            .lines()
            .any(|line| line.starts_with("error") || line.starts_with("FAILED"));
        assert_eq!(
            ran.code != Some(0),
            should_fail,
            "{command}\n{}",
            ran.text()
        );
        assert_in_order(
            &ran.text(),
            shown
                .lines()
                .flat_map(|line| line.split('…'))
                .map(|it| it.trim().to_owned()),
        );
    }
}

#[track_caller]
fn assert_in_order(text: &str, parts: impl Iterator<Item = String>) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(&part)
            .unwrap_or_else(|| panic!("`{part}` is not next in:\n{text}"))
            .1;
    }
}

fn follow_the_manual(name: &'static str, is_extended: bool) {
    let reader = Reader {
        home: tree(&[]),
        name,
        is_extended,
    };
    let tutorial = read("docs/tutorial.md");
    let (first, shipping) = tutorial.split_once("## Shipping").unwrap();
    reader.follow(first);
    let finished = tree(&[]);
    copy_tree(&reader.root(), finished.path());
    let mut others = pages();
    others.retain(|(path, page)| has_commands(page) && !path.ends_with("tutorial.md"));
    assert!(others.len() > 5);
    for page in others.iter().map(|it| &*it.1).chain([shipping]) {
        if !is_extended || page.contains("```console extended") {
            reader.follow(page);
            fs::remove_dir_all(reader.root()).unwrap();
            copy_tree(finished.path(), &reader.root());
        }
    }
}

#[test]
fn the_manual_can_be_followed() {
    follow_the_manual("orbit", false);
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn the_manual_can_be_followed_with_the_vendors_tools() {
    follow_the_manual("orbit-extended", true);
}
