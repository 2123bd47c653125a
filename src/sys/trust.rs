//! Whether a folder that nobody named may supply programs and libraries.

use std::path::{Component, Path};

/// The only folders at the top of a Windows drive that are there before any user, and closed to all.
const PROTECTED: [&str; 3] = ["Program Files", "Program Files (x86)", "Windows"];

/// Whether any user could have made a path on Windows, given without its drive.
///
/// The standard library cannot read owners there, but everyone may add a folder to a drive.
pub(crate) fn is_open_on_windows(path: &Path) -> bool {
    let top = path.components().find_map(|part| match part {
        Component::Normal(name) => Some(name),
        _ => None,
    });
    !top.is_some_and(|top| PROTECTED.iter().any(|it| top.eq_ignore_ascii_case(it)))
}

/// Whether another user could have made this path of the machine or a folder above it, or may add to it.
#[cfg(unix)]
pub(crate) fn is_open(path: &Path) -> bool {
    // The `link` feature does without the libc crate.
    unsafe extern "C" {
        safe fn geteuid() -> u32;
    }
    let real = path.canonicalize();
    is_open_for(path, geteuid()) || real.is_ok_and(|real| is_open_for(&real, geteuid()))
}

#[cfg(unix)]
fn is_open_for(path: &Path, user: u32) -> bool {
    use std::os::unix::fs::MetadataExt;
    let is_shared = |folder: &Path| folder.metadata().is_ok_and(|it| it.mode() & 0o002 != 0);
    is_shared(path)
        || path.ancestors().any(|entry| {
            let is_a_strangers = |it: std::fs::Metadata| it.uid() != 0 && it.uid() != user;
            entry.symlink_metadata().is_ok_and(is_a_strangers)
                && entry.parent().is_some_and(is_shared)
        })
}

#[cfg(not(unix))]
pub(crate) fn is_open(path: &Path) -> bool {
    is_open_on_windows(path)
}

#[cfg(all(test, unix))]
mod tests {
    use super::{is_open, is_open_for};
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    #[test]
    fn a_folder_that_all_may_write_is_open_even_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let [inner, link] = ["bin", "link"].map(|name| folder.path().join(name));
        fs::create_dir(&inner).unwrap();
        symlink(&inner, &link).unwrap();
        for (mode, expected) in [(0o755, false), (0o777, true)] {
            fs::set_permissions(&inner, fs::Permissions::from_mode(mode)).unwrap();
            assert_eq!([is_open(&inner), is_open(&link)], [expected; 2]);
        }
    }

    #[test]
    fn a_strangers_folder_is_open_only_under_one_that_all_may_write() {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let inner = folder.path().join("lib");
        fs::create_dir(&inner).unwrap();
        // Root's folders are never a stranger's, but only root may give one away.
        let give_away = |path| chown(path, Some(4242), None).is_ok();
        if give_away(inner.as_path()) {
            assert!(!is_open_for(&inner, 1));
        }
        give_away(folder.path());
        let owner = folder.path().metadata().unwrap().uid();
        assert!(!is_open_for(&inner, owner));
        assert!(is_open_for(&inner, owner + 1));
    }
}
