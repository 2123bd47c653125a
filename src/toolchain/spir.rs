//! Takes out of LLVM's text the names that SPIR has no need of.

use std::collections::HashMap;

/// The module without the names of its functions' variables, or of the typedefs in signatures.
pub(super) fn without_local_names(module: &str) -> String {
    // A function's `local`, `constant` and initialised arrays are globals called `FUNCTION.NAME`.
    let globals = module
        .lines()
        .filter_map(|line| line.strip_prefix('@')?.split_once(" = "));
    let mut names = HashMap::new();
    for (number, (name, _)) in globals.enumerate() {
        // PoCL finds a kernel's `local` arrays by the first part.
        match name.split_once('.') {
            Some((owner, _)) if !matches!(owner, "" | "llvm") => {
                let quote = if name.ends_with('"') { "\"" } else { "" };
                names.insert(name, format!("{owner}.{number}{quote}"));
            }
            _ => {}
        }
    }
    let mut text = String::new();
    for line in module.lines() {
        // What follows `c"` is the user's data.
        let (code, data) = line.split_at(line.find(" c\"").unwrap_or(line.len()));
        let code = with_base_types(code);
        let mut parts = code.split('@');
        text.extend(parts.next());
        for part in parts {
            let (name, rest) = part.split_at(part.find([' ', ',', ')', '(']).unwrap_or(part.len()));
            text.extend(["@", names.get(name).map_or(name, String::as_str), rest]);
        }
        text.extend([data, "\n"]);
    }
    text
}

/// Makes a kernel describe its arguments by the types that its typedefs stand for.
fn with_base_types(line: &str) -> String {
    let node = |key: &str| line.split_once(key)?.1.split(' ').next();
    match node("!kernel_arg_type ").zip(node("!kernel_arg_base_type ")) {
        Some((written, base)) => line.replace(
            &format!("!kernel_arg_type {written} "),
            &format!("!kernel_arg_type {base} "),
        ),
        None => line.to_owned(),
    }
}
