//! Writing files whose contents do not show who made them, into a folder that is the user's.

use super::{Hash, check_replaceable, write, write_if_changed};
use crate::error::Result;
use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, fs};

/// Has a line for each file that was written: the hash of its path in the folder, and of its bytes.
const LEDGER: &str = ".clforge-written";

/// Writes all of `files`, which lie under `folder`, or none. Unless `force` is given, a file is
/// replaced only if it is still as an earlier call left it.
pub(crate) fn write_into(folder: &Path, files: &[(PathBuf, &[u8])], force: bool) -> Result<()> {
    let ledger = folder.join(LEDGER);
    let is_ledger = |old: &[u8]| {
        old.chunks(66)
            .all(|line| line.len() == 66 && line[32] == b' ' && line[65] == b'\n')
    };
    check_replaceable(&ledger, &|old| force || is_ledger(old))?;
    let text = fs::read_to_string(&ledger).unwrap_or_default();
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    let mut written: BTreeMap<_, _> = lines
        .map(|(name, hash)| (name.to_owned(), hash.to_owned()))
        .collect();
    let hash = |bytes: &[u8]| Hash::of([bytes]).to_string();
    for (path, bytes) in files {
        let inner = path.strip_prefix(folder).unwrap_or(path);
        let before = written.insert(hash(inner.as_os_str().as_encoded_bytes()), hash(bytes));
        check_replaceable(path, &|old| {
            force || old == *bytes || before == Some(hash(old))
        })?;
    }
    for (path, bytes) in files {
        write_if_changed(path, bytes)?;
    }
    let lines = written
        .iter()
        .map(|(name, hash)| format!("{name} {hash}\n"));
    write(&ledger, lines.collect::<String>().as_bytes())
}
