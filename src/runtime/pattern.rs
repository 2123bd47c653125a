//! Patterns for the names that drivers report.

/// Whether `pattern` covers all of `text`, ignoring case, with `*` for any run of characters.
pub(super) fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.to_lowercase(), text.to_lowercase());
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|t| t.strip_suffix(last));
    let skip =
        |inner| (middle.split('*')).try_fold(inner, |t: &str, part| Some(t.split_once(part)?.1));
    inner.and_then(skip).is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_pattern_covers_the_whole_name() {
        for pattern in ["*", "GFX1030", "gfx*", "*1030", "g*x*3*", "gfx1030*"] {
            assert!(matches(pattern, "gfx1030"), "{pattern}");
        }
        for pattern in ["", "gfx103", "fx*", "*103", "gfx10*030", "*3*1*"] {
            assert!(!matches(pattern, "gfx1030"), "{pattern}");
        }
    }
}
