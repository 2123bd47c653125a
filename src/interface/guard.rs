//! What a compiler's log says about the guard, the checks with which every source ends.

/// The file name that `#line` gives the guard.
pub(crate) const GUARD_FILE: &str = "clforge-guard";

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
