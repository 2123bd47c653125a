//! Calls drivers from a build script, which has no program to start as a child.

use super::drivers::{self, Described, Drivers, Request};
use crate::compile::Scratch;
use crate::error::Result;
use crate::pack::{Artifact, Entry};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{env, ffi::OsString};

/// PoCL's cache folder, which it reads once in a process. The lock keeps calls apart.
static POCL_CACHE: Mutex<Option<PathBuf>> = Mutex::new(None);

pub(super) struct InProcess;

impl Drivers for InProcess {
    fn describe(&self, selector: &str) -> Result<Vec<Described>> {
        with_variables(None, &|| drivers::describe(selector))
    }

    fn binary(&self, request: &Request, entry: &Entry) -> Result<Artifact> {
        with_variables(Some(request), &|| drivers::binary(request, entry))
    }
}

fn with_variables<T>(request: Option<&Request>, call: &dyn Fn() -> Result<T>) -> Result<T> {
    let mut path = POCL_CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let cache = match &*path {
        Some(path) => Scratch::at(path)?,
        None => Scratch::new(&drivers::neutral_folder())?,
    };
    *path = Some(cache.path().to_owned());
    let variables = drivers::pocl_variables(cache.path(), request);
    let before = variables.map(|(name, value)| (name, replace(name, Some(value))));
    let result = call();
    for (name, value) in before {
        replace(name, value);
    }
    result
}

/// Sets or removes a variable, and gives what it was. PoCL takes these settings in no other way.
fn replace(name: &str, value: Option<OsString>) -> Option<OsString> {
    let before = env::var_os(name);
    // SAFETY: Rust's own readers of the environment take a lock. The only other code that this
    // crate runs in the process is a driver, and `POCL_CACHE` keeps every call to one out.
    unsafe {
        match value {
            Some(value) => env::set_var(name, value),
            None => env::remove_var(name),
        }
    }
    before
}
