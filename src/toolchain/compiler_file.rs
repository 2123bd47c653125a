//! The file that describes another offline compiler, as [`Compiler`] does in a build script.

use super::Compiler;
use crate::error::{Error, Result};
use std::{fs, path::Path};
use toml_edit::{DocumentMut, Item};

pub(crate) fn read(path: &Path) -> Result<Compiler> {
    let text = fs::read_to_string(path).map_err(|cause| Error::io("read", path, cause))?;
    parse(&text, path.parent().unwrap_or(path)).map_err(|why| {
        let message = format!("`{}` does not describe a compiler: {why}", path.display());
        Error::config(message).help(
            "it has `command = [PROGRAM, ARGUMENTS...]` and `device = PATTERN`, and may have \
             `platform`, `driver`, `output` and a table `defines`",
        )
    })
}

fn parse(text: &str, folder: &Path) -> Result<Compiler, String> {
    let document = text
        .parse::<DocumentMut>()
        .map_err(|cause| cause.to_string())?;
    let command = document.get("command").and_then(Item::as_array);
    let command: Option<Vec<_>> =
        command.and_then(|words| words.iter().map(|w| w.as_str()).collect());
    let Some([program, args @ ..]) = command.as_deref() else {
        return Err("`command` is not a list of strings".to_owned());
    };
    // A bare name is looked for on `PATH`, and a relative path starts at the file.
    let mut compiler = match Path::new(program).components().count() {
        1 => Compiler::new(program),
        _ => Compiler::new(folder.join(program)),
    };
    for (key, item) in document.iter() {
        compiler = match key {
            "command" => compiler.args(args.iter().copied()),
            "output" => compiler.output(string(key, item)?),
            "platform" => compiler.platform(string(key, item)?),
            "device" => compiler.device(string(key, item)?),
            "driver" => compiler.driver(string(key, item)?),
            "defines" => {
                let defines = item.as_table_like().ok_or("`defines` is not a table")?;
                defines
                    .iter()
                    .try_fold(compiler, |compiler, (name, value)| {
                        string(name, value).map(|value| compiler.define(name, value))
                    })?
            }
            _ => return Err(format!("{key:?} is not one of its keys")),
        };
    }
    Ok(compiler)
}

fn string<'a>(key: &str, item: &'a Item) -> Result<&'a str, String> {
    item.as_str()
        .ok_or_else(|| format!("{key:?} is not a string"))
}
