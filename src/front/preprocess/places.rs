//! Places that a load can fill with other code.
//!
//! A line with only a place's name is read as an `#include` of its sample, under a condition that
//! depends on the device. So nothing that the sample defines is taken to hold for every load.

use super::{Edit, Inclusion, Origin, Preprocessor};
use crate::front::source::{DependsOn, File};

/// How the name in such an `#include` starts.
const PREFIX: &str = "clforge-place:";

impl<'a> Preprocessor<'a> {
    pub(in crate::front) fn add_place(&mut self, name: &str, sample: &'a File) {
        self.places.push((name.to_owned(), sample));
    }

    /// The file with an `#include` for each place, if it has one.
    pub(super) fn with_places(&self, file: &File) -> Option<&'a File> {
        if !self.places.iter().any(|(name, _)| file.text.contains(name)) {
            return None;
        }
        let (mut written, mut text) = (String::new(), String::new());
        file.copy(0..file.text.len() as u32, &mut written);
        for line in written.split_inclusive('\n') {
            let code = line.split("//").next().unwrap_or(line).trim();
            let word = code.strip_suffix(';').unwrap_or(code).trim_end();
            if self.places.iter().any(|(name, _)| name == word) && !text.ends_with("\\\n") {
                text += &format!("#include \"{PREFIX}{word}\"\n");
            } else {
                text += line;
            }
        }
        let mut changed = File::from_text(&text, self.symbols).ok()?;
        changed.identity.clone_from(&file.identity);
        Some(&self.files[self.files.push(changed)])
    }

    /// The sample that an `#include` names, if it names one.
    pub(super) fn sample(&self, included: &str) -> Option<Inclusion<'a>> {
        let wanted = included.strip_prefix(PREFIX)?;
        let (name, sample) = self.places.iter().find(|(name, _)| name == wanted)?;
        let mut inclusion = self.search.text(sample, Origin::Header, name);
        inclusion.is_sample = true;
        Some(inclusion)
    }

    pub(super) fn enter_sample(&mut self, inclusion: Inclusion<'a>) -> Edit {
        let depth = self.frames.len();
        self.out.macros.open_group(DependsOn::Device, None);
        let edit = self.enter(inclusion);
        self.close_group_with_file(depth);
        edit
    }
}
