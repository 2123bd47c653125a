//! The marks in a flattened text that tell where its lines come from.

/// With a place's name, the line before what fills it.
pub(crate) const PLACE_START: &str = "// clforge-place ";

/// The comment after what fills a place.
pub(crate) fn place_end(name: &str) -> String {
    format!("/* clforge-end {name} */")
}

/// The file and line of the line at `index`, by the `#line` markers before it.
pub(crate) fn origin(text: &str, index: usize) -> String {
    let (mut file, mut number) = ("the run-time defines", 1);
    for line in text.lines().take(index) {
        number += 1;
        if let Some(marker) = line.strip_prefix("#line ") {
            let (digits, name) = marker.split_once(' ').unwrap_or((marker, ""));
            number = digits.parse().unwrap_or(number);
            let unquoted = name.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
            file = unquoted.unwrap_or(file);
        }
    }
    format!("{}:{number}", file.replace("\\\"", "\""))
}

/// NVIDIA's compiler ignores `#line`, and calls every file this.
pub(crate) const UNNAMED_FILE: &str = "<kernel>:";

/// A log of NVIDIA's compiler about `text`, with the user's files and lines.
pub(crate) fn with_origins(log: &str, text: &str) -> String {
    let mut placed = String::new();
    // It says this of every kernel.
    for line in log
        .lines()
        .filter(|it| !it.starts_with("(): Warning: Function"))
    {
        let located = line.strip_prefix(UNNAMED_FILE).and_then(|rest| {
            let (number, rest) = rest.split_once(':')?;
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            Some(format!("{}:{rest}", origin(text, index)))
        });
        placed.extend([located.as_deref().unwrap_or(line), "\n"]);
    }
    placed
}
