//! Calls drivers from a build script, which has no program to start as a child.

use super::drivers::{self, Described, Drivers, Request};
use super::pocl;
use crate::compile::Scratch;
use crate::error::Result;
use crate::pack::{Artifact, Entry};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// PoCL's cache folder, which it reads once in a process. The lock keeps calls apart.
static POCL_CACHE: Mutex<Option<PathBuf>> = Mutex::new(None);

pub(super) struct InProcess;

impl Drivers for InProcess {
    fn describe(&self, selector: &str) -> Result<Vec<Described>> {
        alone(&|cache| pocl::with_cache(cache, &|| drivers::describe(selector)))
    }

    fn binary(&self, request: &Request, entry: &Entry) -> Result<Artifact> {
        alone(&|cache| drivers::binary(request, entry, cache))
    }

    fn shares_a_process(&self) -> bool {
        true
    }
}

fn alone<T>(call: &dyn Fn(&Path) -> Result<T>) -> Result<T> {
    let mut path = POCL_CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let cache = match &*path {
        Some(path) => Scratch::at(path)?,
        None => Scratch::new(&pocl::neutral_folder())?,
    };
    *path = Some(cache.path().to_owned());
    call(cache.path())
}
