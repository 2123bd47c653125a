//! Which paths Cargo must watch, to notice a change in those that a build has looked at.
//!
//! Cargo compares times of change, and follows links to do so. It reruns a script on every build if
//! a watched path is missing, or holds what the build writes.

use super::paths::link_chain;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The paths to give to Cargo for `wanted`, some of which may be missing.
pub(super) fn watchable(wanted: &[&Path], out_dir: &Path) -> BTreeSet<PathBuf> {
    let out_dir = out_dir.canonicalize().unwrap_or_else(|_| out_dir.into());
    let is_apart = |path: &Path| {
        let real = path.canonicalize();
        real.is_ok_and(|real| !real.starts_with(&out_dir) && !out_dir.starts_with(real))
    };
    let (present, mut missing): (Vec<&Path>, Vec<&Path>) =
        wanted.iter().partition(|path| path.exists());
    let mut watched = BTreeSet::new();
    watched.extend(present.iter().filter(|it| is_apart(it)).map(PathBuf::from));

    // A link that is pointed at an older file shows only in the time of the folder that holds it.
    // Links far above a path, such as `/home` may be, are not the project's.
    let root = std::env::current_dir().unwrap_or_default();
    let mut steps = BTreeSet::new();
    for path in present {
        let is_inner =
            |step: &&Path| *step == path || step.is_relative() || step.starts_with(&root);
        steps.extend(path.ancestors().filter(is_inner).map(PathBuf::from));
    }
    let is_own = |folder: &&Path| is_apart(folder) && !is_system_wide(folder);
    for step in &steps {
        for link in link_chain(step).filter(|path| path.is_symlink()) {
            watched.extend(link.parent().filter(is_own).map(PathBuf::from));
        }
    }

    missing.retain(|path| !path.ancestors().any(|folder| watched.contains(folder)));
    if missing.is_empty() {
        return watched;
    }
    if let Some(folder) = links_to(&missing, &out_dir) {
        watched.insert(folder);
        return watched;
    }
    for path in missing {
        let nearest = path.ancestors().find(|it| it.exists());
        watched.extend(nearest.filter(is_own).map(PathBuf::from));
    }
    watched
}

/// Dates a watched file that a build has just made, so that Cargo does not take it for a change.
pub(crate) fn backdate(file: &std::fs::File) -> std::io::Result<()> {
    file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30))
}

/// Cargo would read all of such a folder before every build.
fn is_system_wide(folder: &Path) -> bool {
    let roots = ["/bin", "/etc", "/lib", "/nix", "/opt", "/usr"];
    roots.iter().any(|root| {
        folder.starts_with(root) && !std::env::current_dir().is_ok_and(|it| it.starts_with(root))
    }) || (folder.is_absolute() && folder.components().count() < 3)
}

/// A folder of links to paths that are missing. Cargo passes over a link that leads nowhere, and
/// sees a new file as soon as it leads somewhere.
#[cfg(unix)]
fn links_to(missing: &[&Path], out_dir: &Path) -> Option<PathBuf> {
    use std::fs;

    let mut targets = BTreeSet::new();
    targets.extend(missing.iter().flat_map(std::path::absolute));
    let name = crate::sys::Hash::of(
        targets
            .iter()
            .map(|path| path.as_os_str().as_encoded_bytes()),
    );
    let folder = out_dir.join(format!("clforge.missing/{name}"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).ok()?;
    for (number, target) in targets.iter().enumerate() {
        std::os::unix::fs::symlink(target, folder.join(number.to_string())).ok()?;
    }
    // The folder itself must look older than this run.
    backdate(&fs::File::open(&folder).ok()?).ok()?;
    Some(folder)
}

/// Making links takes a privilege on Windows.
#[cfg(not(unix))]
fn links_to(_: &[&Path], _: &Path) -> Option<PathBuf> {
    None
}
