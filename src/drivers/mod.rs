//! Everything that is known of each vendor's driver.

mod settings;
mod table;

pub(crate) use table::Driver;

/// Whether `pattern` covers all of `text`, ignoring case, with `*` for any run of characters.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    // No name has a NUL, so nothing stands for a single character.
    wildmatch::WildMatchPattern::<'*', '\0'>::new_case_insensitive(pattern).matches(text)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_pattern_covers_the_whole_name() {
        for pattern in ["*", "GFX1030", "gfx*", "*1030", "g*x*3*", "gfx1030*"] {
            assert!(matches(pattern, "gfx1030"), "{pattern}");
        }
        for pattern in ["", "gfx103", "fx*", "*103", "gfx10*030", "*3*1*", "gfx103?"] {
            assert!(!matches(pattern, "gfx1030"), "{pattern}");
        }
    }
}
