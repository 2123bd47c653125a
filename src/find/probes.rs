//! Roots that a tool or a system file knows of.

use super::places::{Lead, Scope, untrusted};
use super::report::Outcome;
use super::table::{Probe, Row};
use crate::sys::{paths, trust};
use std::{path::PathBuf, process::Command};

/// The pkg-config crate reads these by itself, each also in forms for the target.
const PKG_CONFIG_VARIABLES: [&str; 5] = [
    "PKG_CONFIG",
    "PKG_CONFIG_ALLOW_CROSS",
    "PKG_CONFIG_LIBDIR",
    "PKG_CONFIG_PATH",
    "PKG_CONFIG_SYSROOT_DIR",
];

impl Scope<'_> {
    /// The places that a row's probe knows of.
    pub(super) fn probed(&self, row: &'static Row) -> Vec<Lead> {
        let folders = match row.probe {
            None => return Vec::new(),
            Some(Probe::LdSoConf) => Ok(self.ld_so_conf()),
            Some(_) if self.tree.root.is_some() => {
                Err("its tool cannot look under another root".to_owned())
            }
            Some(Probe::Linker) => self.linker_sysroot(),
            Some(Probe::PkgConfig) => self.pkg_config(),
            Some(Probe::Vcpkg) => self.vcpkg(),
        };
        match folders {
            Ok(folders) => {
                let folders = folders
                    .into_iter()
                    .filter_map(|folder| self.tree.open(&folder));
                folders.map(|folder| Ok(self.place(row, folder))).collect()
            }
            Err(why) => vec![Err(Outcome::Nothing(why))],
        }
    }

    /// The folders that glibc's dynamic linker is told to search.
    pub(super) fn ld_so_conf(&self) -> Vec<PathBuf> {
        let folders = paths::ld_so_conf(&|pattern| self.tree.glob(pattern));
        let inside = |folder: &PathBuf| self.tree.inside(folder.as_os_str());
        folders.iter().map(inside).collect()
    }

    fn linker_sysroot(&self) -> Result<Vec<PathBuf>, String> {
        let Some(linker) = self.env.get("RUSTC_LINKER").filter(|_| self.cross) else {
            return Ok(Vec::new());
        };
        let name = linker.to_string_lossy();
        let output = Command::new(&linker).arg("-print-sysroot").output();
        let output = output.map_err(|cause| format!("cannot run {name}: {cause}"))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        match printed.trim() {
            // Debian's cross compilers answer `/`, which is the host's.
            sysroot if output.status.success() && !matches!(sysroot, "" | "/") => {
                Ok(vec![sysroot.into()])
            }
            _ => Err(format!("{name} has no sysroot of its own")),
        }
    }

    fn pkg_config(&self) -> Result<Vec<PathBuf>, String> {
        // The crate takes the target from Cargo's variable, and without it answers for the host.
        if self.cross && self.env.text("TARGET").as_ref() != Some(&self.target.triple) {
            return Err("it would answer for the host".to_owned());
        }
        let side = if self.cross { "TARGET" } else { "HOST" };
        for name in PKG_CONFIG_VARIABLES {
            self.setting(&[&format!("{side}_{name}"), name]);
        }
        self.env.raw("OPENCL_NO_PKG_CONFIG");
        let mut config = pkg_config::Config::new();
        match config
            .cargo_metadata(false)
            .env_metadata(false)
            .probe("OpenCL")
        {
            // It may be the host's tool after all, and only a library shows that.
            Ok(found) if self.cross => Ok(found.link_paths),
            Ok(found) => Ok([found.link_paths, found.include_paths].concat()),
            Err(pkg_config::Error::EnvNoPkgConfig(name)) => Err(format!("{name} is set")),
            Err(pkg_config::Error::CrossCompilation) => {
                Err("it is not set up for cross builds".to_owned())
            }
            Err(pkg_config::Error::Command { cause, .. }) => {
                Err(format!("it cannot be run: {cause}"))
            }
            Err(_) => Err("it knows no package `OpenCL`".to_owned()),
        }
    }

    /// Finds the installations that no variable names: `vcpkg integrate`'s and cargo-vcpkg's.
    fn vcpkg(&self) -> Result<Vec<PathBuf>, String> {
        // The crate reads this by itself.
        self.env.raw("LOCALAPPDATA");
        let root = vcpkg::find_vcpkg_root(&vcpkg::Config::new());
        let root = root.map_err(|_| "it is not integrated, and cargo-vcpkg has made none")?;
        // The crate looks for cargo-vcpkg's in every folder above `OUT_DIR`, and not only in
        // Cargo's target folder, which is at most five levels up.
        let out_dir = PathBuf::from(self.env.get("OUT_DIR").unwrap_or_default());
        let is_far_above = out_dir
            .ancestors()
            .skip(6)
            .any(|it| it.join("vcpkg") == root);
        let is_guessed = is_far_above && root.join("downloads/cargo-vcpkg.toml").exists();
        if is_guessed && trust::is_open(&root) {
            return Err(untrusted(&root));
        }
        Ok(vec![root.join("installed")])
    }
}
