//! The lines of the guard, which are written at build time and read at load time.
//!
//! Each check is one line that ends with its assumption in words. That is how a compiler's log is
//! turned back into reasons, and how the checks are rewritten for a compiler that refuses them.

/// The file name that `#line` gives the guard.
pub(crate) const GUARD_FILE: &str = "clforge-guard";

/// Under `-Werror`, a warning about a check would refuse a sound program.
pub(crate) const NO_WARNINGS: &str =
    "#ifdef __clang__\n#pragma clang diagnostic ignored \"-Weverything\"\n#endif\n";

/// Opens what is only for a clang that takes `static` functions.
pub(crate) const IF_CLANG: &str = "#if defined(__clang__) && __OPENCL_C_VERSION__ >= 120\n";

/// A line that compiles only if `condition` holds. `name` is unique, and starts with `clforge_`.
///
/// Compilers work out more in an enumerator than in the length of an array: offsets, and floats.
pub(crate) fn check_line(name: &str, condition: &str, assumption: &str) -> String {
    format!(
        "enum {{ {name} = {condition} }}; typedef char {name}_holds[{name} ? 1 : -1]; // {assumption}\n"
    )
}

/// A condition that compiles only if a `global` pointer points to the type `name`. Compilers let
/// other pointers be compared and assigned, with a warning, but never subtracted.
pub(crate) fn same_type(pointer: &str, name: &str) -> String {
    format!("sizeof({pointer} - (__global {name} *)0) > 0")
}

/// The condition and the assumption of a [`check_line`], or of a check in a pack of format 1.
pub(crate) fn read_check(line: &str) -> Option<(&str, &str)> {
    let (code, assumption) = line.split_once(" // ")?;
    let condition = match code.strip_prefix("enum { clforge_") {
        Some(rest) => rest.split_once(" = ")?.1.rsplit_once(" };")?.0,
        None => {
            let (_, rest) = code
                .strip_prefix("typedef char clforge_")?
                .split_once('[')?;
            rest.strip_suffix(" ? 1 : -1];")?
        }
    };
    Some((condition, assumption))
}

/// The assumptions of the bindings that `log` shows to be wrong, in words. There are none if the
/// build failed before it came to `guard`.
pub(crate) fn broken_assumptions(guard: &str, log: &str) -> Vec<String> {
    // The guard's first line is the marker, so an index here is a line number there.
    let assumptions: Vec<_> = guard
        .lines()
        .map(|line| Some(line.split_once(" // ")?.1))
        .collect();
    let lines: Vec<_> = log.lines().collect();
    let mut broken = Vec::new();
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.contains("error:"))
    {
        let by_number = line.split_once(GUARD_FILE).and_then(|(_, rest)| {
            let digits = rest
                .split(|c: char| !c.is_ascii_digit())
                .find(|part| !part.is_empty())?;
            *assumptions.get(digits.parse::<usize>().ok()?)?
        });
        // A compiler that ignores `#line` quotes the line instead.
        let quoted = || {
            let (_, comment) = lines.get(index + 1)?.split_once(" // ")?;
            assumptions
                .contains(&Some(comment.trim_end()))
                .then_some(comment.trim_end())
        };
        match by_number.or_else(quoted) {
            Some(assumption) if !broken.iter().any(|known| known == assumption) => {
                broken.push(assumption.to_owned())
            }
            None if broken.is_empty() => break,
            _ => {}
        }
    }
    broken
}
