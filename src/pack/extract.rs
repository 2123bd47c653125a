//! Writes a pack's artifacts as files.

use super::{Kind, Pack};
use crate::{error::Result, sys};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Most file systems allow 255 bytes.
const MAX_STEM: usize = 200;

/// Writes `NAME.cl`, `NAME.spv` and so on, with a number before the ending for more of one kind.
pub(crate) fn write(pack: &Pack, folder: &Path, force: bool) -> Result<Vec<PathBuf>> {
    let mut taken = HashSet::new();
    let mut files = Vec::new();
    for entry in &pack.programs {
        let stem = stem(&entry.interface.name);
        for artifact in &entry.artifacts {
            let ending = match artifact.kind() {
                Kind::Source => "cl",
                Kind::Spirv => "spv",
                Kind::Spir => "bc",
                Kind::Binary | Kind::Cache => "bin",
            };
            let (mut name, mut number) = (format!("{stem}.{ending}"), 1);
            // Windows and macOS ignore case.
            while !taken.insert(name.to_lowercase()) {
                number += 1;
                name = format!("{stem}.{number}.{ending}");
            }
            files.push((folder.join(name), artifact.bytes()?));
        }
    }
    let files = Vec::from_iter(files.iter().map(|(path, bytes)| (path.clone(), &bytes[..])));
    sys::write_into(folder, &files, force)?;
    Ok(files.into_iter().map(|(path, _)| path).collect())
}

/// A program's name as the start of a plain file name on every system.
fn stem(name: &str) -> String {
    let mut stem = String::new();
    for c in name.chars() {
        let is_plain = c.is_alphanumeric() || (!stem.is_empty() && "-. +".contains(c));
        if stem.len() < MAX_STEM {
            stem.push(if is_plain { c } else { '_' });
        }
    }
    let first = stem.split(['.', ' ']).next().unwrap_or("").to_lowercase();
    let is_port = |start| {
        first
            .strip_prefix(start)
            .is_some_and(|n| n.parse::<u8>().is_ok())
    };
    let is_device =
        ["con", "prn", "aux", "nul"].contains(&&*first) || is_port("com") || is_port("lpt");
    if stem.is_empty() || is_device {
        format!("_{stem}")
    } else {
        stem
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::{Artifact, Entry};

    #[test]
    fn no_name_in_a_pack_leads_out_of_the_folder() {
        let long = "n".repeat(300);
        let names = [
            "../up", "/etc/x", "C:\\x", "-rf", "a\nb", "", "NUL", "blur", "Blur", &long,
        ];
        let programs = names.map(|name| {
            let mut entry = Entry::default();
            entry.interface.name = name.to_owned();
            entry.artifacts.push(Artifact::source(name.to_owned()));
            entry
        });
        let programs = programs.to_vec();
        let folder = tempfile::tempdir().unwrap();
        let paths = write(&Pack { programs }, folder.path(), false).unwrap();
        let stems = [
            "_._up",
            "_etc_x",
            "C__x",
            "_rf",
            "a_b",
            "_",
            "_NUL",
            "blur",
            "Blur.2",
            &long[..200],
        ];
        assert_eq!(
            paths,
            stems.map(|stem| folder.path().join(format!("{stem}.cl")))
        );
        assert_eq!(
            paths
                .iter()
                .map(|path| std::fs::read_to_string(path).unwrap())
                .collect::<Vec<_>>(),
            names
        );
    }
}
