//! The libraries of a place. The first that is usable wins.

use super::{PlaceContents, Search};
use crate::find::library::{Kind, Library, Unfit};
use crate::sys::{paths, text};
use crate::{drivers::Driver, find::places::Place, find::report::Outcome, find::tree};
use std::path::{Path, PathBuf};

impl Search<'_> {
    pub(super) fn look_for_libraries(
        &mut self,
        place: &Place,
        folders: &[PathBuf],
        contents: &mut PlaceContents,
    ) {
        let patterns = self.scope.target.library_patterns(place.row.stem);
        let rank = |name: &String| {
            patterns
                .iter()
                .position(|pattern| text::matches(pattern, name))
        };
        for folder in folders {
            if !self.wants_library || !self.is_first_sight(folder, place.row.stem) {
                continue;
            }
            let mut names = paths::list(folder);
            // A system folder has thousands of names, and build scripts are not optimised.
            names.retain(|name| name.contains("cl") || name.contains('C'));
            tree::sort_newest_first(&mut names);
            let (mut libraries, others): (Vec<_>, Vec<_>) =
                names.into_iter().partition(|name| rank(name).is_some());
            libraries.sort_by_key(rank);
            for name in libraries {
                self.consider_library(place, &folder.join(name), contents);
            }
            // A driver matters only as the reason that there is no loader.
            for name in others {
                if self.library.is_none() && Driver::vendor_of(&name).is_some() {
                    self.consider_library(place, &folder.join(name), contents);
                }
            }
        }
    }

    pub(super) fn consider_library(
        &mut self,
        place: &Place,
        path: &Path,
        contents: &mut PlaceContents,
    ) {
        let opened = place.tree.open(path);
        let judged = match &opened {
            Some(path) if !self.is_first_sight(path, place.row.stem) => return,
            Some(path) => self.judge(path),
            None => {
                let link = path.read_link().unwrap_or_default();
                Err(Unfit::Other(format!(
                    "it is a dangling link to {}",
                    link.display()
                )))
            }
        };
        contents.library |= judged.is_ok();
        contents.unfit_library |= judged.is_err();
        contents.foreign_library |= matches!(judged, Err(Unfit::Foreign(_)));
        if let Err(Unfit::Driver(vendor)) = judged {
            self.driver.get_or_insert((path.to_owned(), vendor));
        }
        let outcome = match (judged, &self.library) {
            (Err(unfit), _) => Outcome::PassedOver(unfit.to_string()),
            (Ok(_), Some((winner, _))) => {
                Outcome::PassedOver(format!("{} comes first", winner.path.display()))
            }
            (Ok(library), None) => {
                self.library = Some((library, place.clone()));
                Outcome::Used
            }
        };
        self.note(&place.source, opened.or(Some(path.to_owned())), outcome);
    }

    fn judge(&mut self, path: &Path) -> Result<Library, Unfit> {
        let library = Library::judge(path, self.scope.target)?;
        if library.kind != Kind::Static && self.scope.is_static() {
            let why = "it is shared, and `crt-static` makes the program fully static";
            return Err(Unfit::Other(why.to_owned()));
        }
        let Some(why) = self.shortfall(library.version) else {
            return Ok(library);
        };
        if self
            .too_old
            .as_ref()
            .is_none_or(|best| best.version < library.version)
        {
            self.too_old = Some(library);
        }
        Err(Unfit::Other(why))
    }
}
