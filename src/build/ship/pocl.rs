//! PoCL's binary is an archive of a program's folder in PoCL's cache, and variables decide what is
//! compiled into that folder. Other drivers ignore all of this.

use crate::error::{Error, Result};
use crate::pack::Artifact;
use std::path::{Path, PathBuf};
use std::{env, ffi::OsStr, fs, io};

const SMALL_GRID: &str = "-smallgrid";

/// A place for PoCL's cache whose path, which it writes into binaries, says nothing of the user.
pub(crate) fn neutral_folder() -> PathBuf {
    match Path::new("/tmp") {
        shared if cfg!(unix) && shared.is_dir() => shared.to_owned(),
        _ => env::temp_dir(),
    }
}

/// Runs `call` with `cache` as PoCL's cache. PoCL keeps the first that it sees in a process.
pub(super) fn with_cache<T>(cache: &Path, call: &dyn Fn() -> T) -> T {
    let kept = || with_variable("POCL_KERNEL_CACHE", "1".as_ref(), call);
    with_variable("POCL_CACHE_DIR", cache.as_ref(), &kept)
}

/// The launches that a binary is made ready for.
///
/// For each work-group size, PoCL has versions of a kernel with and without an offset, and for small
/// and large grids. In one process it compiles for only one sort of grid, and PoCL 3
/// keeps the first sizes that it is given.
#[derive(Clone)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Launches {
    pub(super) sizes: Vec<[u64; 3]>,
    /// Whether this is a run for small grids alone, ahead of another with the same cache.
    pub(crate) small_grids: bool,
}

impl Launches {
    /// What `make` gives, with code for these launches.
    pub(super) fn prepare(
        &self,
        cache: &Path,
        make: &dyn Fn() -> Result<Artifact>,
    ) -> Result<Artifact> {
        let grid = if self.small_grids { SMALL_GRID } else { "" };
        let versions = self.sizes.iter().flat_map(|[x, y, z]| {
            ["", "-goffs0"].map(|offset| format!("{x}-{y}-{z}{offset}{grid}"))
        });
        let versions: Vec<_> = versions.collect();
        with_variable(
            "POCL_BINARY_SPECIALIZE_WG",
            versions.join(",").as_ref(),
            &|| {
                let made = make()?;
                if self.small_grids {
                    return Ok(made);
                }
                match serve_small_grids(cache, &versions) {
                    Ok(false) => Ok(made),
                    Ok(true) => make(),
                    Err(cause) => Err(Error::io("copy files in", cache, &cause)),
                }
            },
        )
    }
}

/// Lets the code for large grids serve small ones that have none, and says whether any had none.
fn serve_small_grids(cache: &Path, versions: &[String]) -> io::Result<bool> {
    // The cache has `HA/SH/KERNEL/VERSION/KERNEL.so`.
    let below = |folders: Vec<PathBuf>| folders.iter().flat_map(|it| subfolders(it)).collect();
    let kernels: Vec<_> = below(below(subfolders(cache)));
    let mut has_copied = false;
    for kernel in kernels {
        for version in versions {
            let (large, small) = (
                kernel.join(version),
                kernel.join(format!("{version}{SMALL_GRID}")),
            );
            if large.exists() && !small.exists() {
                fs::create_dir(&small)?;
                for file in fs::read_dir(large)? {
                    let file = file?;
                    fs::copy(file.path(), small.join(file.file_name()))?;
                }
                has_copied = true;
            }
        }
    }
    Ok(has_copied)
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect()
}

fn with_variable<T>(name: &str, value: &OsStr, call: &dyn Fn() -> T) -> T {
    let set = |value: Option<&OsStr>| {
        // SAFETY: Rust's own readers of the environment take a lock. The only other code that this
        // crate runs in the process is a driver, and that is called by one thread at a time.
        unsafe {
            match value {
                Some(value) => env::set_var(name, value),
                None => env::remove_var(name),
            }
        }
    };
    let before = env::var_os(name);
    set(Some(value));
    let result = call();
    set(before.as_deref());
    result
}
