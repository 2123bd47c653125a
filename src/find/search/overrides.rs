//! The variables by which a user decides. When one leads nowhere, nothing else is tried.

use super::{PlaceContents, Search};
use crate::error::{Error, ErrorKind, Result};
use crate::find::table::{HEADER_FOLDERS, USER};
use crate::{find::places::Place, find::report::Outcome};
use std::ffi::{OsStr, OsString};

const ROOT: &[&str] = &["OPENCL_ROOT", "OpenCL_ROOT"];
const LIBRARY: &[&str] = &["CLFORGE_LIBRARY", "OpenCL_LIBRARY"];
const INCLUDE_DIR: &[&str] = &["CLFORGE_INCLUDE_DIR", "OpenCL_INCLUDE_DIR"];

impl Search<'_> {
    pub(super) fn apply_overrides(&mut self) -> Result<()> {
        if let Some((name, value)) = self.setting(INCLUDE_DIR) {
            self.override_header(&name, &value)?;
        }
        if let Some((name, value)) = self.setting(LIBRARY).filter(|_| self.wants_library) {
            self.override_library(&name, &value)?;
        }
        let root = self.setting(ROOT);
        if let Some((name, value)) = root.filter(|_| self.wants_library || self.wants_header) {
            let contents = self.visit(&self.place_named(&name, &value)?);
            // A folder of headers alone is a fair root, but one whose library is unfit is a mistake.
            if !contents.library
                && (contents.unfit_library || !contents.header && self.wants_library)
            {
                return Err(self.refusal(&name, &value, "holds no usable OpenCL library"));
            }
            self.wants_header &= contents.library || !contents.header;
        }
        Ok(())
    }

    fn setting(&mut self, names: &[&str]) -> Option<(String, OsString)> {
        let setting = self.scope.setting(names);
        if setting.is_none() {
            self.note("overrides", None, Outcome::Unset(names[0].to_owned()));
        }
        setting
    }

    fn override_header(&mut self, name: &str, value: &OsStr) -> Result<()> {
        if value != "none" {
            let place = self.place_named(name, value)?;
            let mut contents = PlaceContents::default();
            let folders = place.folders(HEADER_FOLDERS, self.scope.target);
            self.look_for_headers(&place, &folders, &mut contents);
            if !contents.header {
                return Err(self.refusal(name, value, "holds no usable `CL/cl.h`"));
            }
        }
        self.wants_header = false;
        Ok(())
    }

    fn override_library(&mut self, name: &str, value: &OsStr) -> Result<()> {
        if value == "stub" {
            let outcome = Outcome::Nothing("it asks for the stub".to_owned());
            self.note(name, None, outcome);
        } else {
            let place = self.place_named(name, value)?;
            let mut contents = PlaceContents::default();
            if place.root.is_file() || place.root.extension() == Some("framework".as_ref()) {
                self.consider_library(&place, &place.root, &mut contents);
            } else {
                contents = self.visit(&place);
            }
            if !contents.library {
                return Err(self.refusal(name, value, "is no usable OpenCL library"));
            }
        }
        self.wants_library = false;
        Ok(())
    }

    fn place_named(&self, name: &str, value: &OsStr) -> Result<Place> {
        let tree = &self.scope.tree;
        let root = tree.open(&tree.inside(value));
        let root = root.ok_or_else(|| self.refusal(name, value, "does not exist"))?;
        let source = name.to_owned();
        Ok(Place {
            source,
            ..self.scope.place(&USER, root)
        })
    }

    fn refusal(&self, name: &str, value: &OsStr, why: &str) -> Error {
        let triple = &self.scope.target.triple;
        let message = format!("{name} names `{}`, which {why}", value.to_string_lossy());
        let mut help = format!("correct {name}, or unset it to let clforge search");
        if self.scope.cross && [ROOT, LIBRARY, INCLUDE_DIR].concat().contains(&name) {
            help += &format!(
                "; {name}_{} is for this target alone",
                triple.replace('-', "_")
            );
        }
        Error::new(ErrorKind::NotFound, message).help(help)
    }
}
