//! The `#define` lines that the preprocessor reads before a program.

use super::profile::{self, Setting};
use super::{Request, preprocess::Origin};

/// The profile's macros and the request's, each text with its origin and its name for messages.
pub(super) fn directives(request: &Request, changes: &[Setting]) -> Vec<(Origin, String, String)> {
    let mut of_device = changes.to_vec();
    of_device.retain(|it| request.runtime_defines.iter().all(|own| own.name != it.0));
    let profile = profile::predefined(request.language, &of_device);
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
        let value = match changes.iter().find(|it| it.0 == runtime.name) {
            // A change to 1 asks only that it be defined.
            Some((_, Some(one))) if one == "1" => runtime.text(&runtime.sample).or(Some(one)),
            Some((_, value)) if runtime.is_optional => value.as_deref(),
            _ => runtime.text(&runtime.sample),
        };
        if let Some(value) = value {
            define(Origin::RuntimeDefine, &runtime.head(), value);
        }
    }
    for (name, value) in &request.defines {
        define(Origin::Define, name, value);
    }
    directives
}
