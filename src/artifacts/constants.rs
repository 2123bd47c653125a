//! A pack's artifacts as files and constants, for programs that do not use the runtime.

use crate::codegen::{self, ConstantFile, ConstantProgram};
use crate::error::Result;
use crate::pack::{Entry, Pack, Target};
use crate::sys::{self, paths};
use std::{collections::HashSet, fs, path::Path};

const FOLDER: &str = "plain";

/// A C header with the pack's artifacts as arrays, whose names start with `name`.
pub(crate) fn c_header(name: &str, pack: &Pack) -> Result<String> {
    let mut programs = Vec::new();
    for entry in &pack.programs {
        let mut program = program(entry);
        for (file, artifact) in program.files.iter_mut().zip(&entry.artifacts) {
            file.bytes = artifact.bytes()?;
        }
        programs.push(program);
    }
    Ok(codegen::c_header(name, &programs))
}

/// Writes `constants.rs` and the files that it includes. Those are named by their checksums, so
/// only new artifacts are unpacked.
pub(crate) fn write(pack: &Pack, folder: &Path) -> Result<()> {
    let programs = Vec::from_iter(pack.programs.iter().map(program));
    let mut unused: HashSet<_> = paths::list(&folder.join(FOLDER)).into_iter().collect();
    for (program, entry) in programs.iter().zip(&pack.programs) {
        for (file, artifact) in program.files.iter().zip(&entry.artifacts) {
            let path = folder.join(&file.path);
            unused.remove(&paths::file_name(&path));
            if !fs::metadata(&path).is_ok_and(|it| it.len() == artifact.len() as u64) {
                sys::write_if_changed(&path, &artifact.bytes()?)?;
            }
        }
    }
    let text = codegen::constants(&programs);
    sys::write_if_changed(&folder.join("constants.rs"), text.as_bytes())?;
    for name in unused {
        // One that stays costs only its room.
        let _ = fs::remove_file(folder.join(FOLDER).join(name));
    }
    Ok(())
}

/// Without the artifacts' bytes.
fn program(entry: &Entry) -> ConstantProgram<'_> {
    let mut files = Vec::<ConstantFile>::new();
    for artifact in &entry.artifacts {
        let stem = match artifact.target {
            Target::Spirv {
                address_bits: 32, ..
            }
            | Target::Spir {
                address_bits: 32, ..
            } => {
                format!("{}32", artifact.kind())
            }
            _ => artifact.kind().to_string(),
        };
        let mut label = stem.clone();
        let mut number = 1;
        while files.iter().any(|file| file.label == label) {
            number += 1;
            label = format!("{stem}_{number}");
        }
        files.push(ConstantFile {
            description: format!("{} {}", artifact.kind(), artifact.producer),
            path: format!("{FOLDER}/{:016x}.{stem}", artifact.blob.checksum()),
            bytes: Vec::new(),
            is_text: artifact.target == Target::Source,
            label,
        });
    }
    ConstantProgram {
        interface: &entry.interface,
        files,
    }
}
