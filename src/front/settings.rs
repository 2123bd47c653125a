//! A request's options and defines, in the form that the preprocessor reads.

use super::preprocess::{Origin, Search};
use super::{Diagnostic, Request, profile};
use crate::interface::Version;

pub(super) struct Settings {
    pub(super) search: Search,
    pub(super) language: Version,
    /// The options that compilers get: all but `-I` and `-cl-std`.
    pub(super) options: Vec<String>,
    /// The directives that come before the inputs, with what to call them.
    pub(super) preamble: Vec<(Origin, String, String)>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Settings {
    pub(super) fn new(request: &Request, extensions: &[String]) -> Self {
        let mut folders = request.include_dirs.clone();
        let mut language = request.language;
        let (mut options, mut preamble, mut diagnostics) = (Vec::new(), Vec::new(), Vec::new());
        let mut words = request.options.iter();
        while let Some(word) = words.next() {
            let (flag, joined) = word.split_at_checked(2).unwrap_or((word, ""));
            if let Some(version) = word.strip_prefix("-cl-std=CL").and_then(Version::find) {
                language = version;
                continue;
            } else if !matches!(flag, "-D" | "-U" | "-I") {
                if word == "-cl-fast-relaxed-math" {
                    preamble.push(define(Origin::Option, "__FAST_RELAXED_MATH__", "1"));
                }
                options.push(word.clone());
                continue;
            }
            let separate = joined.is_empty().then(|| words.next()).flatten();
            let value = separate.map_or(joined, String::as_str).trim_start();
            match flag {
                _ if value.is_empty() => {
                    diagnostics.push(Diagnostic::error(format!(
                        "the option `{flag}` needs a value"
                    )));
                }
                "-I" => {
                    folders.push(value.into());
                    continue;
                }
                "-U" => preamble.push((
                    Origin::Option,
                    format!("<-U {value}>"),
                    format!("#undef {value}\n"),
                )),
                _ => {
                    let (name, text) = value.split_once('=').unwrap_or((value, "1"));
                    preamble.push(define(Origin::Option, name, text));
                }
            }
            options.push(format!("{flag}{value}"));
        }
        preamble.insert(
            0,
            (
                Origin::Profile,
                "<profile>".into(),
                profile::predefined(language, extensions),
            ),
        );
        for parameter in &request.parameters {
            preamble.push(define(
                Origin::Parameter,
                &parameter.name,
                &parameter.sample,
            ));
        }
        for (index, (name, value)) in request.defines.iter().enumerate() {
            // The last value of a name counts, and drivers would warn of the others.
            if request.defines[index + 1..]
                .iter()
                .all(|(later, _)| later != name)
            {
                preamble.push(define(Origin::Define, name, value));
            }
        }
        Self {
            search: Search::new(&request.root, folders),
            language,
            options,
            preamble,
            diagnostics,
        }
    }
}

fn define(origin: Origin, name: &str, value: &str) -> (Origin, String, String) {
    (
        origin,
        format!("<define {name}>"),
        format!("#define {name} {value}\n"),
    )
}
