//! The headers of a place, and the choice among all that were found.

use super::{PlaceContents, Search};
use crate::find::library::Library;
use crate::find::places::Place;
use crate::find::table::HEADER_FOLDERS;
use crate::{find::header::Header, find::report::Outcome, sys::paths::file_name};
use std::path::PathBuf;

impl Search<'_> {
    pub(super) fn look_for_headers(
        &mut self,
        place: &Place,
        folders: &[PathBuf],
        contents: &mut PlaceContents,
    ) {
        let is_cross = self.scope.cross && self.scope.target.is_elf();
        let is_the_hosts = is_cross && contents.foreign_library && !contents.library;
        for header in folders
            .iter()
            .filter_map(|folder| Header::in_folder(&place.tree, folder))
        {
            let objection = if is_the_hosts {
                Some("the library beside it is another machine's".to_owned())
            } else {
                self.header_shortfall(&header)
            };
            contents.header |= objection.is_none();
            if self.wants_header && self.outcome_of(&header).is_none() {
                let why = objection
                    .as_deref()
                    .unwrap_or("another header is preferred");
                let outcome = Outcome::PassedOver(why.to_owned());
                self.note(&place.source, Some(header.path.clone()), outcome);
                self.headers.extend(objection.is_none().then_some(header));
            }
        }
    }

    /// Takes the header that the user named, or the one of the library's own SDK, or the first.
    pub(super) fn take_header(&mut self) -> Option<Header> {
        let (mut beside, mut index) = (None, 0);
        if let (Some((library, place)), true) = (&self.library, self.wants_header) {
            beside = self.header_beside(library, place);
            let is_in_sdk = |header: &Header| header.path.starts_with(&place.root);
            index = self.headers.iter().position(is_in_sdk).unwrap_or(0);
        }
        let header = beside.or_else(|| self.headers.drain(..).nth(index))?;
        match self.outcome_of(&header) {
            Some(outcome) => *outcome = Outcome::Used,
            None => self.note(
                "the library's SDK",
                Some(header.path.clone()),
                Outcome::Used,
            ),
        }
        Some(header)
    }

    /// The header next to the nearest `lib` folder above the library, whatever led there.
    fn header_beside(&self, library: &Library, place: &Place) -> Option<Header> {
        let mut above = library.path.ancestors().skip(1).take(4);
        let is_lib =
            |name: String| matches!(&*name.to_lowercase(), "lib" | "lib32" | "lib64" | "bin");
        let prefix = Place {
            root: above
                .find(|folder| is_lib(file_name(folder)))?
                .parent()?
                .to_owned(),
            prefixes: &[""],
            ..place.clone()
        };
        let folders = prefix.folders(HEADER_FOLDERS, self.scope.target);
        let mut headers = folders
            .iter()
            .filter_map(|folder| Header::in_folder(&place.tree, folder));
        headers.find(|header| self.header_shortfall(header).is_none())
    }

    fn header_shortfall(&self, header: &Header) -> Option<String> {
        self.shortfall(header.version?)
    }

    fn outcome_of(&mut self, header: &Header) -> Option<&mut Outcome> {
        let mut tried = self.tried.iter_mut();
        let entry = tried.find(|tried| tried.path.as_ref() == Some(&header.path))?;
        Some(&mut entry.outcome)
    }
}
