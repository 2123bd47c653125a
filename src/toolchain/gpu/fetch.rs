//! Fetches the vendors' tools into a folder, with package managers that need no root.

use super::amd::DEVICE_LIBRARIES;
use super::{intel::OCLOC, nvidia::NVVM};
use crate::error::{Error, ErrorKind, Result};
use crate::sys::{self, Env, paths, text::shell_word};
use crate::toolchain::{ptxas::PTXAS, tools::Tool};
use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

/// In a vendor's folder, it says that clforge made that. Once all is there, it lists the packages.
const MARKER: &str = "fetched-by-clforge";
const TIMEOUT: Duration = Duration::from_secs(3600);

/// The tools of one vendor.
pub(crate) struct Recipe {
    pub(crate) vendor: &'static str,
    packages: &'static [&'static str],
    /// Puts packages in a new folder.
    install: fn(&[&str], &Path, &Env) -> Result<()>,
    /// Each variable, with what it should name in that folder.
    variables: &'static [(&'static str, &'static str)],
}

pub(crate) const RECIPES: [Recipe; 3] = [
    Recipe {
        vendor: "nvidia",
        // Machine code is offered to no driver older than its compiler, so these are not the newest.
        packages: &["--no-deps", "cuda-compat-impl=575", "cuda-nvcc-tools=13.0"],
        install: from_conda_forge,
        variables: &[
            (NVVM.variable, "cuda-compat/libnvidia-nvvm.so.4"),
            (PTXAS.variable, "bin/ptxas"),
        ],
    },
    Recipe {
        vendor: "amd",
        // A later clang than the libraries' own has other symbols for some built-in functions.
        packages: &["rocm-device-libs=6.4", "clang-19", "lld=19"],
        install: from_conda_forge,
        variables: &[(DEVICE_LIBRARIES.variable, "lib/amdgcn/bitcode")],
    },
    Recipe {
        vendor: "intel",
        // The driver's package brings the compiler's libraries, whose names change.
        packages: &["intel-ocloc", "intel-opencl-icd"],
        install: from_debian,
        variables: &[(OCLOC.variable, "ocloc")],
    },
];

impl Recipe {
    /// Fills the vendor's folder in `parent`, unless an earlier run did. Gives the variables to set.
    pub(crate) fn fetch(&self, parent: &Path, env: &Env) -> Result<Vec<(&'static str, PathBuf)>> {
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
            return Err(Error::config("these packages are for Linux on x86-64")
                .help("make a pack on such a machine, and ship it with `Build::prebuilt`"));
        }
        let folder = paths::resolve(&parent.join(self.vendor));
        let (marker, root) = (folder.join(MARKER), folder.join("root"));
        let listing = self.packages.join(" ");
        let variables = self.variables.iter();
        let variables = Vec::from_iter(variables.map(|(name, path)| (*name, root.join(path))));
        let missing = || variables.iter().map(|it| &it.1).find(|path| !path.exists());
        let recorded = fs::read_to_string(&marker).ok();
        if recorded.as_ref() == Some(&listing) && missing().is_none() {
            return Ok(variables);
        }
        if recorded.is_none() && !paths::list(&folder).is_empty() {
            let message = format!(
                "`{}` holds files that clforge did not fetch",
                folder.display()
            );
            return Err(Error::config(message).help("choose another folder"));
        }
        sys::write(&marker, b"")?;
        if root.exists() {
            fs::remove_dir_all(&root).map_err(|cause| Error::io("remove", &root, cause))?;
        }
        (self.install)(self.packages, &root, env)?;
        if let Some(path) = missing() {
            let message = format!("the packages did not have `{}`", path.display());
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        sys::write(&marker, listing.as_bytes())?;
        Ok(variables)
    }
}

/// The first of some programs that is on `PATH`.
fn program(names: &[&str], help: &str, env: &Env) -> Result<Tool> {
    for name in names {
        if let Some(tool) = Tool::named(Path::new(name), env)? {
            return Ok(Tool {
                timeout: TIMEOUT,
                ..tool
            });
        }
    }
    let message = format!("it needs {}, which is not on `PATH`", names[0]);
    Err(Error::new(ErrorKind::NotFound, message).help(help))
}

fn run(tool: &Tool, args: &[&str], paths: &[&Path]) -> Result<()> {
    let ended = tool.run(tool.command().args(args).args(paths), b"")?;
    ended
        .succeeded()
        .then_some(())
        .ok_or_else(|| tool.failure(&ended))
}

fn from_conda_forge(packages: &[&str], root: &Path, env: &Env) -> Result<()> {
    let help =
        "it is one file that needs no root: see mamba.readthedocs.io. mamba or conda serves too";
    let manager = program(&["micromamba", "mamba", "conda"], help, env)?;
    let create = [
        "create",
        "--quiet",
        "--yes",
        "--override-channels",
        "--channel",
        "conda-forge",
    ];
    run(
        &manager,
        &[&create, packages, &["--prefix"]].concat(),
        &[root],
    )
}

/// Unpacks packages of Debian unstable with all that they need, down to the C library, and writes
/// a script that starts `ocloc` on those. The system's own packages and lists are not touched.
fn from_debian(packages: &[&str], root: &Path, env: &Env) -> Result<()> {
    let help = "elsewhere than on Debian or Ubuntu, install `ocloc` with Intel's compute runtime";
    let (apt, dpkg) = (
        program(&["apt-get"], help, env)?,
        program(&["dpkg-deb"], help, env)?,
    );
    let state = sys::Scratch::new(&std::env::temp_dir())?;
    // Few systems have Debian's newest key, so TLS vouches for the server, as it does for Cargo's.
    let source = "deb [trusted=yes check-valid-until=no] https://deb.debian.org/debian sid main\n";
    state.write("sources.list", source.as_bytes())?;
    state.write("status", b"")?;
    let place = state.path().display();
    let settings = format!(
        "Dir::State \"{place}\"; Dir::State::status \"{place}/status\"; Dir::Cache \"{place}\";\n\
         Dir::Etc::SourceList \"{place}/sources.list\"; Dir::Etc::SourceParts \"{place}/none\";\n\
         Dir::Etc::Preferences \"{place}/none\"; Dir::Etc::PreferencesParts \"{place}/none\";\n\
         APT::Install-Recommends false; APT::Default-Release \"\"; APT::Update::Error-Mode any;\n\
         #clear APT::Architectures;\n#clear APT::Update::Pre-Invoke;\n\
         #clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
    );
    state.write("apt.conf", settings.as_bytes())?;
    for folder in ["lists/partial", "archives/partial"] {
        sys::write(&state.path().join(folder).join(MARKER), b"")?;
    }
    let configuration = &state.path().join("apt.conf");
    run(&apt, &["update", "-qq", "-c"], &[configuration])?;
    let download = ["install", "-qq", "--yes", "--download-only"];
    run(
        &apt,
        &[&download, packages, &["-c"]].concat(),
        &[configuration],
    )?;
    for package in paths::children(&state.path().join("archives"), &|it| it.ends_with(".deb")) {
        run(&dpkg, &["--extract"], &[&package, root])?;
    }

    let found = paths::children(&root.join("usr/bin"), &|it| it.starts_with("ocloc")).pop();
    let name = shell_word(&paths::file_name(&found.unwrap_or_default()));
    let script = format!(
        "#!/bin/sh\nusr=${{0%/*}}/usr\nlib=$usr/lib/x86_64-linux-gnu\n\
         exec \"$lib/ld-linux-x86-64.so.2\" --library-path \"$lib\" \"$usr/bin/\"{name} \"$@\"\n"
    );
    let launcher = root.join("ocloc");
    sys::write(&launcher, script.as_bytes())?;
    #[cfg(unix)]
    fs::set_permissions(
        &launcher,
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .map_err(|cause| Error::io("write", &launcher, cause))?;
    Ok(())
}
