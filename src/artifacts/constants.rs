//! A pack's artifacts as files and constants, for programs that do not use the runtime.

use crate::codegen::{self, ConstantFile, ConstantProgram};
use crate::pack::{Entry, Pack, Target};
use crate::{error::Result, sys};
use std::path::Path;

/// A C header with the pack's artifacts as arrays, whose names start with `name`.
pub(crate) fn c_header(name: &str, pack: &Pack) -> Result<String> {
    Ok(codegen::c_header(name, &programs(pack)?))
}

/// Writes `constants.rs` and the files that it includes.
pub(crate) fn write(pack: &Pack, folder: &Path) -> Result<()> {
    let programs = programs(pack)?;
    for file in programs.iter().flat_map(|program| &program.files) {
        sys::write_if_changed(&folder.join(&file.path), file.bytes)?;
    }
    let text = codegen::constants(&programs);
    sys::write_if_changed(&folder.join("constants.rs"), text.as_bytes())
}

fn programs(pack: &Pack) -> Result<Vec<ConstantProgram<'_>>> {
    pack.programs.iter().enumerate().map(program).collect()
}

fn program((position, entry): (usize, &Entry)) -> Result<ConstantProgram<'_>> {
    let mut files = Vec::<ConstantFile<'_>>::new();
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
            // Programs' names may differ only in case, which some file systems ignore.
            path: format!("plain/{position}.{label}"),
            bytes: artifact.blob.get()?,
            is_text: artifact.target == Target::Source,
            label,
        });
    }
    Ok(ConstantProgram {
        interface: &entry.interface,
        files,
    })
}
