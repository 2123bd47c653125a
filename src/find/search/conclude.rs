//! From the files that a search chose to what they mean for the build.

use super::Search;
use crate::error::{Error, ErrorKind};
use crate::find::library::{FRAMEWORK_VERSION, Kind, Library, VERSIONS};
use crate::find::places::Place;
use crate::find::report::{Found, Report};
use crate::find::table::FPGA;
use crate::sys::{InstallHint, System};
use crate::{drivers::OnDevice, find::header::Header, interface::Version};
use std::path::{Path, PathBuf};

/// The folders that a dynamic linker searches unasked.
const RUN_TIME_FOLDERS: [&str; 6] = [
    "/usr/lib/{multiarch}",
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/lib",
    "/lib64",
    "/lib",
];

impl Search<'_> {
    pub(super) fn conclude(mut self, failure: Option<Error>) -> Report {
        let (scope, system) = (self.scope, self.scope.target.system);
        let header = self.take_header();
        let root = scope.tree.root.as_deref().unwrap_or(Path::new("/"));
        let is_missing = self.library.is_none() && self.wants_library;
        let on_device = (is_missing && system == System::Android && !scope.is_on_another_machine())
            .then(|| OnDevice::find(root, scope.target.bits()));
        let loader_remedy = InstallHint::LOADER.remedy_on(system, root);
        let problem = match (&on_device, &self.driver) {
            (Some(device), _) => Some(device.advice.clone()),
            (None, Some((path, vendor))) if is_missing => Some(format!(
                "{} is {vendor}'s driver, which programs reach only through a loader; {loader_remedy}",
                path.display()
            )),
            _ if is_missing && !scope.is_on_another_machine() => Some(format!(
                "no OpenCL library was found; to run a program here, {loader_remedy}"
            )),
            _ => None,
        };
        let asked = self.query.minimum.unwrap_or_default();
        Report {
            failure: failure
                .or_else(|| self.version_conflict(header.as_ref()))
                .or_else(|| self.static_conflict()),
            version: match &self.library {
                Some((library, _)) => library.version,
                None if system == System::Apple => FRAMEWORK_VERSION,
                // Nothing is known of the loader that will be there, so no more than was asked for.
                None => asked.max(Version::default()),
            },
            library: self.library.take().map(|(library, place)| Found {
                companions: self.companions(&place),
                needs_rpath: self.needs_rpath(&library),
                stem: place.row.stem,
                library,
            }),
            on_device: on_device.and_then(|device| device.library),
            has_lone_driver: is_missing && self.driver.is_some(),
            header_remedy: InstallHint::HEADERS.remedy_on(system, root),
            target: scope.target.clone(),
            cross: scope.cross,
            tried: self.tried,
            header,
            problem,
        }
    }

    /// A stub would hide that the installed library is too old, until the program fails to start.
    fn version_conflict(&self, header: Option<&Header>) -> Option<Error> {
        let minimum = self.query.minimum.filter(|_| self.library.is_none())?;
        let (newest, _) = VERSIONS[VERSIONS.len() - 1];
        let is_apple = self.scope.target.system == System::Apple;
        let (holder, version) = match &self.too_old {
            Some(library) => (format!("`{}`", library.path.display()), library.version),
            None if is_apple => ("Apple's framework".to_owned(), FRAMEWORK_VERSION),
            None => ("the newest library that clforge knows".to_owned(), newest),
        };
        if version >= minimum {
            return None;
        }
        let message = format!("OpenCL {minimum} is required, but {holder} has OpenCL {version}");
        let mut error = Error::new(ErrorKind::NotFound, message);
        if let Some((header, declared)) = header.and_then(|header| Some((header, header.version?)))
        {
            let path = header.path.display();
            error = error.note(format!(
                "`{path}` declares OpenCL {declared}, but a header adds no functions"
            ));
        }
        Some(error.help(if is_apple {
            format!("require {version}, or set OPENCL_ROOT to Khronos's loader, which does not reach Apple's GPUs")
        } else {
            format!("require {version}, install a newer loader, or set CLFORGE_LIBRARY=stub to build for another machine")
        }))
    }

    fn static_conflict(&self) -> Option<Error> {
        (self.library.is_none() && self.scope.is_static()).then(|| {
            Error::config("a fully static program cannot link to the shared OpenCL loader")
                .help("build with `-C target-feature=-crt-static`")
        })
    }

    /// The FPGA runtime calls into a library of the board's maker.
    fn companions(&self, place: &Place) -> Vec<PathBuf> {
        if place.row.stem != FPGA.stem {
            return Vec::new();
        }
        let tree = &self.scope.tree;
        let board = self.scope.env.get("AOCL_BOARD_PACKAGE_ROOT");
        let boards = board.map_or_else(
            || tree.expand(&place.root, "board/*"),
            |board| vec![tree.inside(&board)],
        );
        let [shared, _] = self.scope.target.linker_names("*mmd*");
        let found = boards
            .iter()
            .flat_map(|board| tree.expand(board, &format!("*/lib/{shared}")));
        found.take(1).collect()
    }

    /// Unless the user chose: whether a program would find no loader like `library` at its start.
    fn needs_rpath(&self, library: &Library) -> bool {
        let (scope, target) = (self.scope, self.scope.target);
        if let Some(chosen) = self.query.rpath {
            return chosen;
        }
        if !scope.is_native() || library.kind != Kind::Shared || target.system == System::Windows {
            return false;
        }
        let name = library.soname.as_deref().unwrap_or(target.system.loader());
        let folders = RUN_TIME_FOLDERS
            .iter()
            .flat_map(|folder| target.fill(folder))
            .map(PathBuf::from);
        let mut installed = folders
            .chain(scope.ld_so_conf())
            .map(|folder| folder.join(name));
        let serves = |path: PathBuf| {
            Library::judge(&path, target).is_ok_and(|other| other.version >= library.version)
        };
        !target.is_elf() || !installed.any(serves)
    }
}
