//! The `#define` lines that the preprocessor reads before a program.

use super::profile::{self, Setting};
use super::{Request, preprocess::Origin};

/// The profile's macros and the request's, each text with its origin and its name for messages.
pub(super) fn directives(request: &Request, changes: &[Setting]) -> Vec<(Origin, String, String)> {
    let profile = profile::predefined(request.language, changes);
    let mut directives = vec![(Origin::Profile, "<profile>".to_owned(), profile)];
    let mut define = |origin, name: &str, value: &str| {
        let text = format!("#define {name} {value}\n");
        directives.push((origin, format!("<define {name}>"), text));
    };
    if request
        .options
        .iter()
        .any(|it| it == "-cl-fast-relaxed-math")
    {
        define(Origin::Option, "__FAST_RELAXED_MATH__", "1");
    }
    for runtime in &request.runtime_defines {
        define(Origin::RuntimeDefine, &runtime.name, &runtime.sample);
    }
    for (name, value) in &request.defines {
        define(Origin::Define, name, value);
    }
    directives
}
