//! Asks Cargo for the builds of a crate or a workspace.

use super::description::{ASKED, Description, KEY};
use crate::error::{Error, Result};
use crate::pack::{files, merge, wire};
use crate::sources::inputs::Inputs;
use crate::sys::{Env, RELEASE, sort_by, text::matches, text::quoted};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io, thread};

/// The lines of Cargo's that say why it takes time.
const PROGRESS: [&str; 5] = [
    "Blocking ",
    "Updating ",
    "Downloading ",
    "Compiling ",
    "Checking ",
];

/// Which packages are meant, and how Cargo is to build them.
#[derive(Default)]
pub(crate) struct Selection {
    pub(crate) manifest_path: Option<PathBuf>,
    /// Names, which may have a `*` or a version. With none, Cargo's default.
    pub(crate) packages: Vec<String>,
    pub(crate) workspace: bool,
    /// Further arguments for `cargo check`.
    pub(crate) arguments: Vec<String>,
    /// The name of the only build that is wanted.
    pub(crate) build: Option<String>,
}

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    /// At least one, sorted.
    pub(crate) builds: Vec<Description>,
    pub(crate) warnings: Vec<String>,
}

impl Selection {
    /// Has Cargo run the build scripts that are not fresh.
    pub(crate) fn load(&self, env: &Env, progress: &(dyn Fn(&str) + Sync)) -> Result<Workspace> {
        let (metadata, checked) = thread::scope(|scope| {
            let metadata = scope.spawn(|| self.metadata(env));
            let checked = self.check(env, progress);
            (metadata.join().expect("it does not panic"), checked)
        });
        let (metadata, (messages, log)) = (metadata?, checked?);
        let failed_script = format!("rustc-env={KEY}");
        let of_failed = log
            .lines()
            .filter_map(|line| line.split_once(&failed_script)?.1.split_once('='));
        let mut files = Vec::from_iter(of_failed.map(|(_, path)| (path.to_owned(), true)));
        let mut finished = Vec::new();
        for message in messages
            .lines()
            .filter(|it| it.contains("\"build-script-executed\""))
        {
            let message: Value = serde_json::from_str(message).unwrap_or_default();
            for pair in items(&message["env"]).filter(|pair| text(&pair[0]).starts_with(KEY)) {
                files.push((text(&pair[1]).to_owned(), false));
            }
            finished.push(message["package_id"].clone());
        }

        let members = Vec::from_iter(items(&metadata["packages"]).map(|package| {
            let manifest = Path::new(text(&package["manifest_path"]));
            (package, manifest.parent().unwrap_or(manifest))
        }));
        let is_selected = |name: &str, folder: &Path| {
            let member = members.iter().find(|it| it.1 == folder);
            let is_default =
                |id: &Value| items(&metadata["workspace_default_members"]).any(|it| it == id);
            match &self.packages[..] {
                _ if self.workspace => member.is_some(),
                [] => member.is_some_and(|it| is_default(&it.0["id"])),
                specs => specs.iter().any(|spec| matches(package_name(spec), name)),
            }
        };
        let (mut builds, mut warnings) = (Vec::<Description>::new(), Vec::new());
        let mut unreadable = None;
        for (path, has_failed) in files {
            let build = match read(Path::new(&path)) {
                Ok(build) if is_selected(&build.package, &build.manifest_dir) => build,
                Ok(_) => continue,
                // It may be a dependency's.
                Err(error) => {
                    unreadable = Some(error);
                    continue;
                }
            };
            if has_failed && build.error.is_none() {
                warnings.push(format!(
                    "the build script of `{}` fails after `compile({:?})`, so any later build is left out; see `cargo check`",
                    build.package, build.name
                ));
            }
            // A package may be built for the host too.
            builds.retain(|it| (&it.manifest_dir, &it.name) != (&build.manifest_dir, &build.name));
            builds.push(build);
        }
        for (package, folder) in &members {
            let name = text(&package["name"]);
            if is_selected(name, folder)
                && !messages.contains("\"success\":true")
                && uses_clforge(package)
                && !finished.contains(&package["id"])
                && builds.iter().all(|it| it.manifest_dir != *folder)
            {
                return Err(unreadable
                    .unwrap_or_else(|| not_run(&format!("the build script of `{name}`"), &log)));
            }
        }
        if builds.is_empty() {
            let has_run = messages.contains("\"build-finished\"");
            let members = members.iter().filter(|it| uses_clforge(it.0));
            let names = Vec::from_iter(members.map(|it| text(&it.0["name"])));
            return Err(match unreadable {
                Some(error) => error,
                None if !has_run => not_run("a build script", &log),
                None => no_build(&names),
            });
        }
        sort_by(&mut builds, |a, b| {
            (&a.package, &a.name).cmp(&(&b.package, &b.name))
        });
        if let Some(name) = &self.build {
            let known = list(&builds);
            builds.retain(|it| it.name == *name);
            if builds.is_empty() {
                return Err(Error::config(format!("there is no build named `{name}`")).note(known));
            }
        }
        let root = text(&metadata["workspace_root"]).into();
        Ok(Workspace {
            root,
            builds,
            warnings,
        })
    }

    fn cargo(&self, subcommand: &str, env: &Env) -> Command {
        let mut cargo = Command::new(env.get("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo
            .args([subcommand, "--color=never"])
            .stdin(Stdio::null());
        if let Some(path) = &self.manifest_path {
            cargo.arg("--manifest-path").arg(path);
        }
        cargo
    }

    fn metadata(&self, env: &Env) -> Result<Value> {
        let mut cargo = self.cargo("metadata", env);
        let output = cargo
            .args(["--no-deps", "--format-version=1"])
            .output()
            .map_err(no_cargo)?;
        serde_json::from_slice(&output.stdout).map_err(|_| {
            Error::config("no path is given, and Cargo finds no crate")
                .note(String::from_utf8_lossy(&output.stderr))
                .help(
                    "name the files, or run this in a crate whose build.rs calls `Build::compile`",
                )
        })
    }

    /// What `cargo check` prints on each stream. It may well fail, as when the Rust is half written.
    fn check(&self, env: &Env, progress: &(dyn Fn(&str) + Sync)) -> Result<(String, String)> {
        let mut cargo = self.cargo("check", env);
        cargo.args(["--keep-going", "--message-format=json-render-diagnostics"]);
        cargo.args(self.packages.iter().map(|spec| format!("--package={spec}")));
        cargo
            .args(self.workspace.then_some("--workspace"))
            .args(&self.arguments);
        cargo
            .env(ASKED, "1")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = cargo.spawn().map_err(no_cargo)?;
        let stderr = BufReader::new(child.stderr.take().expect("it is piped"));
        thread::scope(|scope| {
            let log = scope.spawn(|| {
                let mut log = String::new();
                for line in stderr.split(b'\n').map_while(io::Result::ok) {
                    let line = String::from_utf8_lossy(&line);
                    match PROGRESS
                        .iter()
                        .any(|word| line.trim_start().starts_with(word))
                    {
                        true => progress(&line),
                        false => log.extend([line.trim_end(), "\n"]),
                    }
                }
                log
            });
            let messages = child.wait_with_output().map_err(no_cargo)?.stdout;
            Ok((
                String::from_utf8_lossy(&messages).into_owned(),
                log.join().expect("it does not panic"),
            ))
        })
    }
}

impl Workspace {
    /// The only build, for a command that makes or reads one pack.
    pub(crate) fn single(mut self) -> Result<Description> {
        if self.builds.len() > 1 {
            return Err(
                Error::config("there are several builds, and a pack is for one")
                    .note(list(&self.builds))
                    .help("choose with `-p PACKAGE` and `--build NAME`"),
            );
        }
        Ok(self.builds.remove(0))
    }
}

impl Description {
    pub(crate) fn label(&self) -> String {
        format!("`{}` of `{}`", self.name, self.package)
    }

    /// Does some work where the script did its own. No other thread may use relative paths meanwhile.
    pub(crate) fn in_working_dir<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let enter = |folder: &Path| {
            env::set_current_dir(folder).map_err(|cause| Error::io("enter", folder, cause))
        };
        let before =
            env::current_dir().map_err(|cause| Error::io("read", Path::new("."), cause))?;
        enter(&self.working_dir)?;
        let result = work();
        enter(&before)?;
        result
    }

    /// The programs, and `with_artifacts` those that the crate embeds. Its paths are absolute.
    pub(crate) fn inputs(&self, with_artifacts: bool) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        let translated =
            self.in_working_dir(|| self.sources.translate(true, &mut inputs.sources))?;
        (inputs.pack, inputs.warnings) = (translated.pack, translated.warnings);
        inputs
            .sources
            .iter_mut()
            .for_each(|path| *path = self.working_dir.join(&path));
        if with_artifacts {
            let embedded = files::read(self.embedded()?)?;
            merge::adopt(&mut inputs.pack, &embedded, &self.pack, self.without_source);
        }
        Ok(inputs)
    }

    /// The file of the pack that the crate embeds.
    pub(crate) fn embedded(&self) -> Result<&Path> {
        self.error.clone().map_or(Ok(&self.pack), Err)
    }
}

fn read(path: &Path) -> Result<Description> {
    let bytes =
        fs::read(path).map_err(|cause| Error::io("read", path, cause).help("run `cargo clean`"))?;
    let rest = bytes.strip_prefix(format!("{RELEASE}\n").as_bytes());
    rest.and_then(|rest| wire::from_bytes(rest.to_vec()))
        .ok_or_else(another_release)
}

const SAME_RELEASE: &str = "install the command from the clforge that the crate depends on";

fn another_release() -> Error {
    Error::config(format!(
        "the crate does not use this command's clforge, {RELEASE}"
    ))
    .help(SAME_RELEASE)
}

fn no_build(others: &[&str]) -> Error {
    let error = Error::config("no build script of the chosen packages calls `Build::compile`");
    match others {
        [] => error.help("name the files, or add clforge with `clforge init`"),
        _ => error
            .note(format!(
                "these have clforge as a build-dependency: {}",
                quoted(others)
            ))
            .help(format!(
                "choose with `-p` and `--features`; if that is right, {SAME_RELEASE}"
            )),
    }
}

fn not_run(what: &str, log: &str) -> Error {
    Error::config(format!("Cargo cannot run {what}")).note(log)
}

fn no_cargo(cause: io::Error) -> Error {
    Error::io("run", Path::new("cargo"), cause).help("name the files, or install Rust")
}

fn list(builds: &[Description]) -> String {
    format!(
        "there is {}",
        Vec::from_iter(builds.iter().map(Description::label)).join(", ")
    )
}

fn uses_clforge(package: &Value) -> bool {
    items(&package["dependencies"]).any(|it| it["name"] == "clforge" && it["kind"] == "build")
}

/// The name in a package's specification, such as `name@1.0` or `path+file:///name#1.0`.
fn package_name(spec: &str) -> &str {
    let is_name = |part: &&str| !part.starts_with(|c: char| c.is_ascii_digit());
    spec.rsplit(['@', '#', '/', ':'])
        .find(is_name)
        .unwrap_or(spec)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
