//! Walking the table: which header and library win, and why the others do not.

use super::header::Header;
use super::library::{self, Kind, Library, Unfit};
use super::places::{Lead, Place, Scope};
use super::report::{Outcome, Tried};
use super::table::{self, HEADER_FOLDERS, LIBRARY_FOLDERS, Row};
use super::tree::{self, Tree};
use crate::interface::Version;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A search under way.
pub(super) struct Search<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) minimum: Option<Version>,
    pub(super) wants_library: bool,
    pub(super) wants_header: bool,
    pub(super) library: Option<Chosen>,
    /// The usable headers, the preferred one first.
    pub(super) headers: Vec<Header>,
    /// The best library that only its version ruled out.
    pub(super) too_old: Option<Library>,
    /// The first driver seen, and its vendor.
    pub(super) driver: Option<(PathBuf, &'static str)>,
    pub(super) tried: Vec<Tried>,
    /// Folders and files already looked at, with their links resolved.
    seen: BTreeSet<PathBuf>,
}

/// The library that won, and where it was.
pub(super) struct Chosen {
    pub(super) library: Library,
    pub(super) row: &'static Row,
    pub(super) root: PathBuf,
    tree: Tree,
}

/// What one place holds.
#[derive(Default)]
pub(super) struct Holds {
    pub(super) library: bool,
    pub(super) header: bool,
    /// A file that is named like a library, but cannot be used.
    pub(super) unfit_library: bool,
    foreign_library: bool,
}

impl<'a> Search<'a> {
    pub(super) fn new(scope: &'a Scope<'a>, minimum: Option<Version>) -> Self {
        Self {
            scope,
            minimum,
            wants_library: true,
            wants_header: true,
            library: None,
            headers: Vec::new(),
            too_old: None,
            driver: None,
            tried: Vec::new(),
            seen: BTreeSet::new(),
        }
    }

    /// Goes through the whole table, so that the report also names the copies that lost.
    pub(super) fn walk_table(&mut self) {
        let scope = self.scope;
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

    pub(super) fn follow(&mut self, row: &Row, leads: Vec<Lead>) {
        for lead in leads {
            match lead {
                Ok(place) => drop(self.visit(&place)),
                Err(outcome) => self.note(row.name, None, outcome),
            }
        }
    }

    fn lacks_library(&self) -> bool {
        self.wants_library && self.library.is_none()
    }

    fn lacks_header(&self) -> bool {
        self.wants_header && self.headers.is_empty()
    }

    pub(super) fn visit(&mut self, place: &Place) -> Holds {
        let target = self.scope.target;
        let prefixes = place.under(&place.root, place.prefixes, target);
        let folders = |patterns| -> Vec<_> {
            prefixes
                .iter()
                .flat_map(|prefix| place.under(prefix, patterns, target))
                .collect()
        };
        let (notes_before, lacked_library) = (self.tried.len(), self.lacks_library());
        let mut holds = Holds::default();
        let libraries = folders(LIBRARY_FOLDERS);
        let mut is_new = self.look_for_libraries(place, &libraries, &mut holds);
        let mut headers = folders(HEADER_FOLDERS);
        headers.extend(
            libraries
                .into_iter()
                .filter(|folder| folder.ends_with("Frameworks")),
        );
        self.look_for_headers(place, &headers, &mut holds);

        let won = lacked_library && holds.library;
        if place.row.depth > 0
            && (self.lacks_library() || self.lacks_header() || won && !holds.header)
        {
            let deeper = tree::walk(&place.root, place.row.depth);
            is_new |= self.look_for_libraries(place, &deeper, &mut holds);
            self.look_for_headers(place, &deeper, &mut holds);
        }
        if is_new && self.tried.len() == notes_before && !holds.header {
            let why = format!("{} has no OpenCL in it", place.root.display());
            self.note(&place.source, None, Outcome::Nothing(why));
        }
        holds
    }

    /// Returns whether any of the folders had not been looked at before.
    fn look_for_libraries(
        &mut self,
        place: &Place,
        folders: &[PathBuf],
        holds: &mut Holds,
    ) -> bool {
        let patterns = self.scope.target.library_patterns(place.row.stem);
        let mut is_new = false;
        for folder in folders {
            if !self.wants_library || !self.is_first_sight(folder) {
                continue;
            }
            is_new = true;
            let mut names = tree::list(folder);
            // A system folder has thousands of names, and build scripts are not optimised.
            names.retain(|name| name.contains("CL") || name.contains("cl"));
            tree::sort_newest_first(&mut names);
            let libraries = patterns
                .iter()
                .flat_map(|pattern| names.iter().filter(|name| tree::matches(pattern, name)));

            let mut done = BTreeSet::new();
            for name in libraries.filter(|name| done.insert(*name)) {
                self.consider_library(place, &folder.join(name), holds);
            }
            if self.library.is_none() {
                for name in names
                    .iter()
                    .filter(|name| library::driver_named(name).is_some())
                {
                    self.consider_library(place, &folder.join(name), holds);
                }
            }
        }
        is_new
    }

    fn is_first_sight(&mut self, path: &Path) -> bool {
        self.seen
            .insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }

    pub(super) fn consider_library(&mut self, place: &Place, path: &Path, holds: &mut Holds) {
        let opened = place.tree.open(path);
        if opened
            .as_ref()
            .is_some_and(|path| !self.is_first_sight(path))
        {
            return;
        }
        let judged = match &opened {
            Some(path) => self
                .check_folder(path)
                .and_then(|()| Library::judge(path, self.scope.target)),
            None => Err(Unfit::Other(match path.read_link() {
                Ok(link) => format!("it is a dangling link to {}", link.display()),
                Err(_) => "it does not exist".to_owned(),
            })),
        };
        let (path, outcome) = match judged.and_then(|library| self.check_version(library)) {
            Ok(library) => {
                holds.library = true;
                (library.path.clone(), self.choose(library, place))
            }
            Err(unfit) => {
                holds.unfit_library = true;
                match unfit {
                    Unfit::Driver(vendor) if self.driver.is_none() => {
                        self.driver = Some((path.to_owned(), vendor))
                    }
                    Unfit::Foreign(_) => holds.foreign_library = true,
                    _ => {}
                }
                (path.to_owned(), Outcome::PassedOver(unfit.to_string()))
            }
        };
        self.note(&place.source, Some(path), outcome);
    }

    /// Content does not tell glibc's libraries from musl's or Android's, but their folders do.
    fn check_folder(&self, library: &Path) -> Result<(), Unfit> {
        for folder in library.ancestors().skip(1).take(2).map(library::file_name) {
            let abi = folder.split_once("-linux-").map_or("", |(_, abi)| abi);
            let known = ["gnu", "musl", "android"]
                .iter()
                .any(|libc| abi.starts_with(libc));
            if known && !abi.contains('-') && abi != self.scope.target.abi {
                return Err(Unfit::Foreign(format!("it belongs to {folder}")));
            }
        }
        Ok(())
    }

    fn check_version(&mut self, library: Library) -> Result<Library, Unfit> {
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

    fn shortfall(&self, version: Version) -> Option<String> {
        let minimum = self.minimum.filter(|&minimum| version < minimum)?;
        Some(format!(
            "it has OpenCL {version}, and {minimum} is required"
        ))
    }

    fn choose(&mut self, library: Library, place: &Place) -> Outcome {
        if let Some(winner) = &self.library {
            return Outcome::PassedOver(format!("{} comes first", winner.library.path.display()));
        }
        self.library = Some(Chosen {
            library,
            row: place.row,
            root: place.root.clone(),
            tree: place.tree.clone(),
        });
        Outcome::Used
    }

    pub(super) fn look_for_headers(
        &mut self,
        place: &Place,
        folders: &[PathBuf],
        holds: &mut Holds,
    ) {
        // An image of a PC holds no headers for a board, though they would compile.
        let is_the_hosts = self.scope.cross
            && self.scope.target.is_elf()
            && holds.foreign_library
            && !holds.library;
        for header in folders
            .iter()
            .filter_map(|folder| Header::in_folder(&place.tree, folder))
        {
            let is_known = |tried: &Tried| tried.path.as_ref() == Some(&header.path);
            let why = match header.version.and_then(|version| self.shortfall(version)) {
                _ if is_the_hosts => Some("the library beside it is another machine's".to_owned()),
                why => why,
            };
            holds.header |= why.is_none();
            if self.wants_header && !self.tried.iter().any(is_known) {
                let outcome = Outcome::PassedOver(
                    why.clone()
                        .unwrap_or_else(|| "another header is preferred".to_owned()),
                );
                self.note(&place.source, Some(header.path.clone()), outcome);
                self.headers.extend(why.is_none().then_some(header));
            }
        }
    }

    /// Takes the header of the library's own SDK, or else the first that was found.
    pub(super) fn take_header(&mut self) -> Option<Header> {
        let own = self
            .library
            .as_ref()
            .filter(|_| self.wants_header)
            .and_then(|chosen| self.header_beside(chosen));
        let root = self
            .library
            .as_ref()
            .filter(|_| self.wants_header)
            .map(|chosen| &chosen.root);
        let under_root = |header: &Header| root.is_some_and(|root| header.path.starts_with(root));
        let index = self.headers.iter().position(under_root).unwrap_or(0);
        let header = own.or_else(|| self.headers.drain(..).nth(index))?;
        match self
            .tried
            .iter_mut()
            .find(|tried| tried.path.as_ref() == Some(&header.path))
        {
            Some(tried) => tried.outcome = Outcome::Used,
            None => self.note(
                "the library's SDK",
                Some(header.path.clone()),
                Outcome::Used,
            ),
        }
        Some(header)
    }

    fn header_beside(&self, chosen: &Chosen) -> Option<Header> {
        let names: &[&str] = match chosen.library.kind {
            Kind::Framework => &["Frameworks"],
            _ => &["lib", "lib32", "lib64", "bin"],
        };
        let mut folders = chosen.library.path.ancestors().skip(1).take(4);
        let folder = folders.find(|folder| {
            names
                .iter()
                .any(|name| tree::matches(name, &library::file_name(folder)))
        })?;
        let folders = match chosen.library.kind {
            Kind::Framework => vec![folder.to_owned()],
            _ => {
                let prefix = folder.parent()?;
                let patterns = HEADER_FOLDERS
                    .iter()
                    .flat_map(|pattern| self.scope.target.fill(pattern));
                patterns.map(|pattern| prefix.join(pattern)).collect()
            }
        };
        let mut headers = folders
            .iter()
            .filter_map(|folder| Header::in_folder(&chosen.tree, folder));
        headers.find(|header| {
            header
                .version
                .and_then(|version| self.shortfall(version))
                .is_none()
        })
    }

    pub(super) fn note(&mut self, source: &str, path: Option<PathBuf>, outcome: Outcome) {
        let source = source.to_owned();
        self.tried.push(Tried {
            source,
            path,
            outcome,
        });
    }
}
