//! Walking the table: which header and library win, and why the others do not.

mod conclude;
mod headers;
mod libraries;
mod overrides;

use super::places::{Lead, Place, Scope};
use super::report::{Outcome, Report, Tried};
use super::table::{self, HEADER_FOLDERS, LIBRARY_FOLDERS, Row};
use super::{header::Header, library::Library, tree};
use crate::interface::Version;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What the user asks of a search.
#[derive(Clone, Debug, Default)]
pub(super) struct Query {
    pub(super) folders: Vec<PathBuf>,
    pub(super) minimum: Option<Version>,
    pub(super) stub: bool,
    pub(super) rpath: Option<bool>,
}

pub(super) fn run(query: &Query, scope: &Scope<'_>) -> Report {
    let mut search = Search {
        query,
        scope,
        wants_library: !query.stub,
        wants_header: true,
        library: None,
        headers: Vec::new(),
        too_old: None,
        driver: None,
        tried: Vec::new(),
        seen: BTreeSet::new(),
    };
    let failure = search.apply_overrides().err();
    if failure.is_none() {
        search.walk_table();
    }
    search.conclude(failure)
}

/// The state of a search.
struct Search<'a> {
    query: &'a Query,
    scope: &'a Scope<'a>,
    /// False once the user has settled the matter.
    wants_library: bool,
    wants_header: bool,
    /// The library that won, and where it was.
    library: Option<(Library, Place)>,
    /// The usable headers, in the order of the search.
    headers: Vec<Header>,
    /// The best library that only its version ruled out.
    too_old: Option<Library>,
    /// The first driver seen, and its vendor.
    driver: Option<(PathBuf, &'static str)>,
    tried: Vec<Tried>,
    /// What was looked at, with links resolved, and what for. Many leads end in one folder.
    seen: BTreeSet<(PathBuf, &'static str)>,
}

/// What one place holds.
#[derive(Default)]
struct PlaceContents {
    library: bool,
    header: bool,
    /// A file that is named like a library, but cannot be used.
    unfit_library: bool,
    /// A library that is built for another machine.
    foreign_library: bool,
}

impl Search<'_> {
    /// Goes through the whole table, so that the report also names the copies that lost.
    fn walk_table(&mut self) {
        let scope = self.scope;
        for folder in &self.query.folders {
            self.follow(
                &table::USER,
                scope.single(&table::USER, folder.as_os_str(), ""),
            );
        }
        self.follow_rows(table::ROWS);
        let sdks: Vec<_> = table::SDKS.iter().filter(|row| self.admits(row)).collect();
        for row in &sdks {
            self.follow(row, scope.named(row));
        }
        for row in sdks {
            self.follow(row, scope.usual(row));
        }
        self.follow_rows(table::LAST_RESORTS);
    }

    /// Whether a row can hold files for the target.
    fn admits(&mut self, row: &Row) -> bool {
        let env = self.scope.env;
        if let Some(name) = row.off.iter().find(|name| env.raw(name).is_some()) {
            self.note(row.name, None, Outcome::Nothing(format!("{name} is set")));
            return false;
        }
        let is_for_system = row.systems.contains(&self.scope.target.system);
        let is_the_hosts = !row.cross && self.scope.is_on_another_machine();
        if is_for_system && is_the_hosts {
            let why = "its files are the host's, and this is a cross build";
            self.note(row.name, None, Outcome::Nothing(why.to_owned()));
        }
        is_for_system && !is_the_hosts
    }

    fn follow_rows(&mut self, rows: &'static [Row]) {
        for row in rows {
            if self.admits(row) {
                self.follow(row, self.scope.named(row));
                // A probe may start a process, which costs more than all the rest.
                if self.lacks_library() || self.lacks_header() {
                    self.follow(row, self.scope.probed(row));
                }
                self.follow(row, self.scope.usual(row));
            }
        }
    }

    fn follow(&mut self, row: &Row, leads: Vec<Lead>) {
        for lead in leads {
            match lead {
                Ok(place) if self.is_first_sight(&place.root, row.name) => drop(self.visit(&place)),
                Ok(_) => {}
                Err(outcome) => self.note(row.name, None, outcome),
            }
        }
    }

    fn visit(&mut self, place: &Place) -> PlaceContents {
        let (notes_before, lacked_library) = (self.tried.len(), self.lacks_library());
        let mut contents = PlaceContents::default();
        let libraries = place.folders(LIBRARY_FOLDERS, self.scope.target);
        self.look_for_libraries(place, &libraries, &mut contents);
        let headers = place.folders(HEADER_FOLDERS, self.scope.target);
        self.look_for_headers(place, &headers, &mut contents);

        let lacks_own_header =
            self.wants_header && lacked_library && contents.library && !contents.header;
        let may_have_header = place.row.is_sdk() && (self.lacks_header() || lacks_own_header);
        if place.row.depth > 0 && self.lacks_library() || may_have_header {
            let deeper = tree::walk(&place.root, place.row.depth);
            self.look_for_libraries(place, &deeper, &mut contents);
            self.look_for_headers(place, &deeper, &mut contents);
        }
        if self.tried.len() == notes_before {
            let is_under = |tried: &Tried| {
                tried
                    .path
                    .as_ref()
                    .is_some_and(|path| path.starts_with(&place.root))
            };
            let what = if self.tried.iter().any(is_under) {
                "nothing more"
            } else {
                "no OpenCL"
            };
            let why = format!("{what} in {}", place.root.display());
            self.note(&place.source, None, Outcome::Nothing(why));
        }
        contents
    }

    fn lacks_library(&self) -> bool {
        self.wants_library && self.library.is_none()
    }

    fn lacks_header(&self) -> bool {
        self.wants_header && self.headers.is_empty()
    }

    fn is_first_sight(&mut self, path: &Path, purpose: &'static str) -> bool {
        let resolved = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.seen.insert((resolved, purpose))
    }

    /// Why a file of this version does not do, if it does not.
    fn shortfall(&self, version: Version) -> Option<String> {
        let minimum = self.query.minimum.filter(|&minimum| version < minimum)?;
        Some(format!(
            "it has OpenCL {version}, and {minimum} is required"
        ))
    }

    fn note(&mut self, source: &str, path: Option<PathBuf>, outcome: Outcome) {
        let source = source.to_owned();
        self.tried.push(Tried {
            source,
            path,
            outcome,
        });
    }
}
