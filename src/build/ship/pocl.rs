//! PoCL's binary is an archive of a program's folder in PoCL's cache, and variables decide what is
//! compiled into that folder. Other drivers ignore all of this.

use crate::error::{Error, Result};
use crate::pack::{Artifact, Blob, Entry, Kind};
use std::path::{Path, PathBuf};
use std::{env, ffi::OsStr, fs};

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

/// What `make` gives, with code for every launch that has one of these work-group sizes.
///
/// PoCL has four versions of a kernel for each size: with and without an offset, and for small and
/// large grids. In one process it takes a version for either grid as the other too. So those for
/// large grids are made for a twin of the program, and moved over.
pub(super) fn specialised(
    entry: &Entry,
    sizes: &[[u64; 3]],
    cache: &Path,
    make: &dyn Fn(&Entry) -> Result<Artifact>,
) -> Result<Artifact> {
    let make = |entry: &Entry, grid: &str| {
        let versions = sizes.iter().flat_map(|[x, y, z]| {
            ["", "-goffs0"].map(|offset| format!("{x}-{y}-{z}{offset}{grid}"))
        });
        let versions = versions.collect::<Vec<_>>().join(",");
        with_variable("POCL_BINARY_SPECIALIZE_WG", versions.as_ref(), &|| {
            make(entry)
        })
    };
    make(entry, "-smallgrid")?;
    let kernels = kernel_folders(cache);
    make(&twin(entry)?, "")?;
    let twin_kernels = kernel_folders(cache);
    for kernel in kernels {
        let twins = twin_kernels
            .iter()
            .filter(|twin| twin.file_name() == kernel.file_name());
        for version in twins.flat_map(|twin| subfolders(twin)) {
            let place = kernel.join(version.file_name().unwrap_or_default());
            if !place.exists() {
                fs::rename(&version, &place)
                    .map_err(|cause| Error::io("move", &version, &cause))?;
            }
        }
    }
    make(entry, "-smallgrid")
}

/// The same program under another hash. That of SPIR covers its bytes alone.
fn twin(entry: &Entry) -> Result<Entry> {
    const PADDING: &[u8] = &[0; 4];
    let mut twin = entry.clone();
    twin.interface.options.push("-w".to_owned());
    for artifact in &mut twin.artifacts {
        if artifact.kind() == Kind::Spir {
            artifact.blob = Blob::new([artifact.blob.get()?, PADDING].concat());
        }
    }
    Ok(twin)
}

/// The cache has `HA/SH/KERNEL/VERSION`.
fn kernel_folders(cache: &Path) -> Vec<PathBuf> {
    let below = |folders: Vec<PathBuf>| folders.iter().flat_map(|it| subfolders(it)).collect();
    below(below(subfolders(cache)))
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
