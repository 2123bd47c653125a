//! Places that a load can fill with other code.
//!
//! A line with only a place's name is read as an `#include` of its sample, under a condition that
//! depends on the device. So nothing that the sample defines is taken to hold for every load.

use super::{Edit, Inclusion, Origin, Preprocessor};
use crate::front::source::{DependsOn, File};
use crate::interface::lines::place_end;

/// How the name in such an `#include` starts.
const PREFIX: &str = "clforge-place:";

impl<'a> Preprocessor<'a> {
    pub(in crate::front) fn add_place(&mut self, name: &str, sample: &str) -> std::io::Result<()> {
        for end in ["", ";"] {
            // The blank line keeps a final backslash from swallowing what follows.
            let text = format!("{sample}\n\n{}{end}\n", place_end(name));
            let file = self.files.push(File::from_text(&text, self.symbols)?);
            self.places
                .push((format!("{name}{end}"), &self.files[file]));
        }
        Ok(())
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
            let word = code
                .strip_suffix(';')
                .map_or(code.to_owned(), |it| format!("{};", it.trim_end()));
            if self.places.iter().any(|(name, _)| *name == word) && !text.ends_with("\\\n") {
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
        let mut inclusion = (self.search).text(sample, Origin::Header, name.trim_end_matches(';'));
        // It includes as the file that has the place would.
        let around = &self.out.inclusions[self.frames.last()?.inclusion];
        inclusion.folder.clone_from(&around.folder);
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
