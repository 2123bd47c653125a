//! The entry points: [`link`], and its configurable form.

use super::plan::Plan;
use super::report::Report;
use super::{linked::Linked, places::Scope, search, target::BuildTarget, tree::Tree};
use crate::error::{Error, Result};
use crate::interface::Version;
use crate::sys::{Directive, Env, Hash};
use std::path::{Path, PathBuf};

/// Finds OpenCL for the target and tells Cargo to link it. Call it from `build.rs`.
///
/// It is for code that calls OpenCL directly: `ocl`, `cl-sys`, opencl3 in static mode, C and C++.
/// Where no library is installed it links a generated stub, and the program then runs wherever
/// there is a loader.
///
/// ```no_run
/// clforge::link();
/// ```
///
/// It ends the build script with a message if [`Finder::try_link`] would fail.
pub fn link() -> Linked {
    Finder::new().link()
}

/// The configurable form of [`link()`].
///
/// ```no_run
/// let opencl = clforge::Finder::new().min_version(2, 0).search_in("vendor/opencl").link();
/// ```
#[derive(Clone, Debug, Default)]
pub struct Finder {
    pub(crate) target: Option<String>,
    root: Option<PathBuf>,
    query: search::Query,
}

impl Finder {
    /// A search of the usual places, for any version.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes over headers and libraries that are older than this version.
    ///
    /// If libraries are installed and all are older, that is an error.
    pub fn min_version(&mut self, major: u32, minor: u32) -> &mut Self {
        self.query.minimum = Some(Version::new(major, minor));
        self
    }

    /// Searches this folder and all under it, after the user's overrides and before all else.
    pub fn search_in(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.query.folders.push(folder.as_ref().to_owned());
        self
    }

    /// Searches as if this folder were `/`. Paths in variables are taken inside it too.
    pub fn root(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.root = Some(folder.as_ref().to_owned());
        self
    }

    /// Links the stub even where a library is installed.
    ///
    /// The program then needs none of that library's symbol versions, and so starts with any loader.
    pub fn stub(&mut self, stub: bool) -> &mut Self {
        self.query.stub = stub;
        self
    }

    /// Sets whether this package's programs record the library's folder, to find it when they start.
    ///
    /// By default they do only if they could not start on this machine otherwise.
    pub fn rpath(&mut self, rpath: bool) -> &mut Self {
        self.query.rpath = Some(rpath);
        self
    }

    /// As [`Finder::try_link`], but ends the build script with a message if that fails.
    pub fn link(&self) -> Linked {
        self.try_link()
            .unwrap_or_else(|error| error.end_build_script())
    }

    /// Searches, writes what the linker lacks under `OUT_DIR`, and prints Cargo's directives.
    ///
    /// # Errors
    ///
    /// If an override such as `OPENCL_ROOT` leads to no OpenCL, the installed one is too old, or
    /// the target cannot have one. That OpenCL is not installed is no error.
    pub fn try_link(&self) -> Result<Linked> {
        let env = Env::current();
        let out_dir = PathBuf::from(env.given_by_cargo("OUT_DIR")?);
        let mut finder = self.clone();
        finder.target = Some(env.given_by_cargo("TARGET")?.to_string_lossy().into_owned());
        let report = finder.search(&env)?;
        // Two calls in one build script may find different things.
        let name = format!("{:08x}", Hash::of([report.summary()]).0 as u32);
        let plan = Plan::new(&report, &out_dir.join("clforge-link").join(name))?;
        plan.write()?;
        let mut directives = plan.directives(&report, &env);
        let warning = report.problem.clone().filter(|_| report.has_lone_driver);
        directives.extend(warning.map(Directive::Warning));
        Directive::print(&directives, &out_dir, &env);
        Ok(Linked { report, plan })
    }

    /// Searches, and fails if a build could not go on.
    pub(crate) fn search(&self, env: &Env) -> Result<Report> {
        let report = self.report(env)?;
        report.check().map(|()| report)
    }

    /// Searches. The report says whether a build can go on.
    pub(crate) fn report(&self, env: &Env) -> Result<Report> {
        let host = BuildTarget::host();
        let triple = self.target.as_deref();
        let target = triple.map_or_else(|| host.clone(), BuildTarget::parse)?;
        let target = target.with_settings(env);
        let scope = Scope {
            env,
            cross: !host.is_ok_and(|host| target.is_served_by(&host)),
            target: &target,
            tree: Tree {
                root: self.root.as_deref().map(absolute_folder).transpose()?,
            },
        };
        Ok(search::run(&self.query, &scope))
    }
}

fn absolute_folder(path: &Path) -> Result<PathBuf> {
    let absolute = path.read_dir().and_then(|_| std::path::absolute(path));
    let absolute = absolute.map_err(|cause| Error::io("search", path, cause))?;
    Ok(absolute.components().collect())
}
