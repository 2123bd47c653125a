//! What to write, and what to tell the compilers, for the result of a search.
//!
//! ```text
//! FOLDER/include/clforge/opencl.h    where a header is installed
//! FOLDER/include/CL/                 where the installed ones lie among another C library's
//! FOLDER/lib/libOpenCL.so            where the linker cannot take an installed file as it is
//! FOLDER/lib/OpenCL.framework/       in a cross build for macOS with no SDK
//! ```

mod cargo;
mod compiler;
pub(crate) mod export;

pub(crate) use compiler::Compiling;

use super::library::{Kind, Library};
use super::report::{Found, Report};
use super::table::{FPGA, STEM};
use super::{stub, target::BuildTarget};
use crate::error::{Error, Result};
use crate::sys::{self, System};
use crate::{drivers::OnDevice, sys::paths::file_name};
use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fs};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linkage {
    Dynamic,
    Static,
    Framework,
}

/// A library for the linker.
pub(crate) struct Link {
    pub(crate) linkage: Linkage,
    pub(crate) name: String,
    /// Its file or framework, unless the linker knows where that is.
    pub(crate) file: Option<PathBuf>,
}

pub(crate) struct Plan {
    folder: PathBuf,
    pub(crate) files: Vec<(PathBuf, Vec<u8>)>,
    pub(crate) links: Vec<Link>,
    /// A stub that leads other crates' `-lOpenCL` to a library of another name.
    alias: Option<PathBuf>,
    /// The folder for the program to search when it starts.
    rpath: Option<String>,
}

impl Plan {
    /// Plans for files that will be in `folder`, and writes nothing.
    pub(crate) fn new(report: &Report, folder: &Path) -> Result<Self> {
        let mut plan = Self {
            folder: folder.to_owned(),
            files: Vec::new(),
            links: Vec::new(),
            alias: None,
            rpath: None,
        };
        let target = &report.target;
        match &report.library {
            Some(found) => plan.link_found(found, report)?,
            // A Mac's own linker always has an SDK.
            None if target.system == System::Apple => {
                let own = report.cross.then(|| folder.join("lib/OpenCL.framework"));
                let file = |own: &PathBuf| (own.join("OpenCL.tbd"), stub::framework());
                plan.files.extend(own.as_ref().map(file));
                plan.link(Linkage::Framework, STEM, own.as_deref());
            }
            None => {
                let on_device = report.on_device.as_deref();
                let on_device = on_device.filter(|path| OnDevice::is_usable(path));
                let soname = on_device.map_or_else(|| target.system.loader().to_owned(), file_name);
                let stub = plan.add_stub(&soname, None, report)?;
                plan.link(Linkage::Dynamic, STEM, Some(&stub));
            }
        }
        if let Some(file) = plan.link_files().find(|file| as_line(file).is_none()) {
            let message = format!("a linker cannot be sent to {file:?}");
            let help = "use a UTF-8 path with no line break, and no name that ends in a space";
            return Err(Error::config(message).help(help));
        }
        if let Some(header) = &report.header {
            plan.add_headers(header, report)?;
        }
        Ok(plan)
    }

    fn link_found(&mut self, found: &Found, report: &Report) -> Result<()> {
        let (library, stem, target) = (&found.library, found.stem, &report.target);
        let path = library.path.as_path();
        if library.kind == Kind::Framework {
            let framework = path
                .ancestors()
                .find(|path| path.extension() == Some("framework".as_ref()));
            let framework = framework.filter(|path| !is_the_sdks(path));
            self.link(Linkage::Framework, STEM, framework);
            return Ok(());
        }
        let linkage = if library.kind == Kind::Static {
            Linkage::Static
        } else {
            Linkage::Dynamic
        };
        if is_taken_as_it_is(library, stem, target) {
            self.link(linkage, stem, Some(path));
            if stem != STEM {
                self.alias = Some(self.stand_in(library, report)?);
            }
        } else {
            let stand_in = self.stand_in(library, report)?;
            self.link(linkage, STEM, Some(&stand_in));
        }
        for companion in &found.companions {
            let name = file_name(&companion.with_extension(""));
            let name = if target.is_msvc() {
                &name
            } else {
                name.trim_start_matches("lib")
            };
            self.link(Linkage::Dynamic, name, Some(companion));
        }
        for name in system_libraries(found, target) {
            self.link(Linkage::Dynamic, name, None);
        }
        if found.needs_rpath && linkage == Linkage::Dynamic && target.system != System::Windows {
            // A colon would make two folders of it.
            self.rpath = path
                .parent()
                .and_then(as_line)
                .filter(|folder| !folder.contains(':'))
                .map(str::to_owned);
        }
        Ok(())
    }

    /// Plans a file that links as `library` does, under the name that the linker looks for.
    fn stand_in(&mut self, library: &Library, report: &Report) -> Result<PathBuf> {
        let (path, name, target) = (&library.path, file_name(&library.path), &report.target);
        if library.kind == Kind::Static || target.system == System::Apple {
            let [shared, archive] = target.linker_names(STEM);
            let name = if library.kind == Kind::Static {
                archive
            } else {
                shared
            };
            let copy = self.folder.join("lib").join(name);
            self.add_copy(path, copy.clone())?;
            return Ok(copy);
        }
        let soname = match &library.soname {
            Some(soname) => soname,
            None if target.is_elf() => &name,
            None => target.system.loader(),
        };
        self.add_stub(soname, Some(&library.functions), report)
    }

    fn add_copy(&mut self, from: &Path, to: PathBuf) -> Result<()> {
        let bytes = fs::read(from).map_err(|cause| Error::io("read", from, cause))?;
        self.files.push((to, bytes));
        Ok(())
    }

    fn add_stub(
        &mut self,
        soname: &str,
        functions: Option<&BTreeSet<String>>,
        report: &Report,
    ) -> Result<PathBuf> {
        // `cargo run` puts this folder on the library path, where a stub with the loader's own
        // name, as on Android, would be opened in its place. Linkers try the archive's name next,
        // and go by a file's content.
        let [shared, archive] = report.target.linker_names(STEM);
        let runs_here = !report.cross || report.on_device.is_some();
        let hides_loader = runs_here && shared == soname;
        let name = if hides_loader { archive } else { shared };
        let path = self.folder.join("lib").join(name);
        let bytes = stub::generate(&report.target, soname, functions)?;
        self.files.push((path.clone(), bytes));
        Ok(path)
    }

    fn link(&mut self, linkage: Linkage, name: &str, file: Option<&Path>) {
        let (name, file) = (name.to_owned(), file.map(Path::to_owned));
        self.links.push(Link {
            linkage,
            name,
            file,
        });
    }

    /// The files to whose folders the linker is sent.
    fn link_files(&self) -> impl Iterator<Item = &PathBuf> {
        let files = self.links.iter().filter_map(|link| link.file.as_ref());
        files.chain(&self.alias)
    }

    /// Whether the linker is given a file that [`Plan::write`] makes.
    pub(crate) fn links_own_file(&self) -> bool {
        let is_linked = |own: &PathBuf| {
            self.links
                .iter()
                .any(|link| link.file.as_ref().is_some_and(|it| own.starts_with(it)))
        };
        self.files.iter().any(|(own, _)| is_linked(own))
    }

    pub(crate) fn write(&self) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|(path, bytes)| sys::write_if_changed(path, bytes))
    }

    pub(crate) fn rpath_arguments(&self) -> Vec<String> {
        // `-Wl,` would split the folder at its commas.
        let folders = self.rpath.iter();
        let arguments = folders.flat_map(|folder| ["-Xlinker", "-rpath", "-Xlinker", folder]);
        arguments.map(str::to_owned).collect()
    }
}

/// What a library calls into, but does not ask for by itself.
fn system_libraries(found: &Found, target: &BuildTarget) -> &'static [&'static str] {
    match (found.library.kind, target.system) {
        (Kind::Static, System::Windows) => &["cfgmgr32", "runtimeobject", "advapi32", "ole32"],
        (Kind::Static, System::Linux) => &["dl", "pthread"],
        (_, System::Linux) if found.stem == FPGA.stem => &["elf"],
        _ => &[],
    }
}

/// Whether the linker can be sent to the folder of `library`, and will then take that file.
fn is_taken_as_it_is(library: &Library, stem: &str, target: &BuildTarget) -> bool {
    let [shared, archive] = target.linker_names(stem);
    let name = file_name(&library.path);
    let is_named_right = match library.kind {
        Kind::Static => name == archive,
        Kind::Import => name == shared || name == archive,
        _ => name == shared && target.system != System::Windows,
    };
    // The NDK keeps its shared C library in a folder for each API level. Searching another of its
    // folders first would link the static one, or that of the wrong level.
    let beside = |name: &str| library.path.with_file_name(name).exists();
    let hides_libc = match target.system {
        System::Android => beside("libc.a") || beside("libc.so"),
        _ => target.is_elf() && beside("libc.a") && !beside("libc.so"),
    };
    is_named_right && !hides_libc && as_line(&library.path).is_some()
}

/// Apple's compilers search their own SDK, and must not be sent to the frameworks of another.
fn is_the_sdks(framework: &Path) -> bool {
    framework.ends_with("System/Library/Frameworks/OpenCL.framework")
}

/// A path as text that survives in one of Cargo's lines, which are trimmed UTF-8.
fn as_line(path: &Path) -> Option<&str> {
    let plain = |name: &std::ffi::OsStr| {
        name.to_str()
            .is_some_and(|name| !name.contains(['\n', '\r']) && name.trim_end() == name)
    };
    path.to_str().filter(|_| path.iter().all(plain))
}
