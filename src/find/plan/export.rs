//! A link plan, as other build systems take it.

use super::{Compiling, Linkage, Plan};
use crate::error::{Error, Result};
use crate::{find::report::Report, sys::text::shell_word};
use std::path::Path;

pub(crate) fn cflags(compiling: &Compiling) -> Vec<String> {
    let folders = compiling.include_paths.iter();
    let includes = folders.map(|path| format!("-I{}", path.display()));
    includes.chain(compiling.flags.iter().cloned()).collect()
}

pub(crate) fn libs(report: &Report, plan: &Plan) -> Vec<String> {
    let mut flags = Vec::new();
    for link in &plan.links {
        let folder = link.file.as_deref().and_then(Path::parent);
        let folder = folder.map(Path::display);
        match (link.linkage, &link.file) {
            (Linkage::Framework, _) => {
                flags.extend(folder.map(|folder| format!("-F{folder}")));
                flags.extend(["-framework".to_owned(), link.name.clone()]);
            }
            (_, None) if report.target.is_msvc() => flags.push(format!("{}.lib", link.name)),
            (linkage, Some(file)) if linkage == Linkage::Static || report.target.is_msvc() => {
                flags.push(file.display().to_string());
            }
            _ => {
                flags.extend(folder.map(|folder| format!("-L{folder}")));
                flags.push(format!("-l{}", link.name));
            }
        }
    }
    flags.extend(plan.rpath_arguments());
    flags
}

/// One line of words, escaped as pkg-config escapes them.
pub(crate) fn for_shell(words: &[String]) -> String {
    let words = words.iter().map(|word| shell_word(&with_slashes(word)));
    words.collect::<Vec<_>>().join(" ")
}

pub(crate) fn cmake(report: &Report, plan: &Plan, compiling: &Compiling) -> Result<String> {
    let folders = compiling.include_paths.iter();
    let includes = folders.map(|path| path.display().to_string());
    let libraries = plan
        .links
        .iter()
        .map(|link| match (&link.file, link.linkage) {
            (Some(file), _) => file.display().to_string(),
            (None, Linkage::Framework) => format!("-framework {}", link.name),
            (None, _) => link.name.clone(),
        });
    Ok(include_str!("../../../templates/OpenCLConfig.cmake.in")
        .replace("@VERSION@", &report.version.to_string())
        .replace("@INCLUDES@", &cmake_list(includes.collect())?)
        .replace("@LIBRARIES@", &cmake_list(libraries.collect())?)
        .replace("@FLAGS@", &cmake_list(compiling.flags.clone())?))
}

fn cmake_list(items: Vec<String>) -> Result<String> {
    let mut quoted = Vec::new();
    for item in items {
        // A target's properties are split and evaluated again, however they were quoted.
        if item.contains([';', '\n']) || item.contains("$<") {
            return Err(Error::config(format!("CMake cannot be given {item:?}"))
                .help("use a path with no `;`, `$<` or line break in it"));
        }
        let escape = |c: char| {
            if "\\\"$@".contains(c) {
                format!("\\{c}")
            } else {
                c.to_string()
            }
        };
        quoted.push(format!(
            "\"{}\"",
            with_slashes(&item).chars().map(escape).collect::<String>()
        ));
    }
    Ok(quoted.join(" "))
}

/// Windows takes forward slashes too, and no tool takes those for escapes.
fn with_slashes(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}
