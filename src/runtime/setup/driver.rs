//! One driver: its registration, and what came of loading it.

use super::loader::Family;
use super::survey::Offer;
use crate::drivers;
use crate::sys::{paths, text::line};
use std::fs;
use std::path::Path;

/// A driver's library, and what came of loading it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Driver {
    /// The library's name or path.
    pub library: String,
    /// The `.icd` file, variable or registry key that tells the loader of it, if any does.
    pub registration: Option<String>,
    /// Whether it loads.
    pub loads: bool,
    /// How many platforms it offers.
    pub platforms: u32,
    /// How many devices programs get from it, if that is known.
    pub devices: Option<u32>,
    /// Why it does not load or cannot be used.
    pub error: Option<String>,
    /// Whether it ends or blocks a process that lists the devices.
    pub fatal: bool,
    /// What to do about `error`, where reinstalling would not help.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) remedy: Option<String>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) offer: Option<Offer>,
    /// Whether it is known to give a device when it is the only driver.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) works_alone: bool,
}

impl Driver {
    pub(super) fn registered(library: &str, place: impl ToString) -> Self {
        Self {
            library: library.to_owned(),
            registration: Some(place.to_string()),
            ..Self::default()
        }
    }

    /// A registration that the loader passes over without opening the library.
    pub(super) fn refused(self, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            error: Some(reason.into()),
            remedy: Some(remedy.into()),
            ..self
        }
    }

    pub(super) fn from_icd(file: &Path, family: Family) -> Self {
        let bytes = fs::read(file);
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        // Loaders drop one line feed and nothing else, so a CR or a space is part of the name.
        let library = match family {
            Family::OclIcd => text.split('\n').next(),
            _ => text.strip_suffix('\n'),
        };
        let library = library.unwrap_or(&text);
        let driver = Self::registered(library, file.display());
        match &bytes {
            Err(cause) => driver.refused(
                format!("the registration cannot be read: {cause}"),
                "make it a file that every user may read, or remove it",
            ),
            Ok(_) if family == Family::OclIcd && paths::file_name(file) == ".icd" => driver
                .refused(
                    "this loader skips a file that has no name before `.icd`",
                    "rename it",
                ),
            Ok(_) if library.is_empty() => driver.refused(
                "the registration is empty",
                "write the name of the driver's library in it, or remove it",
            ),
            Ok(_) => driver,
        }
    }

    /// What is known of it, by its platform's name or else by its library's.
    pub(super) fn row(&self) -> &'static drivers::Driver {
        match self.offer.as_ref().and_then(|offer| offer.name.as_ref()) {
            Some(platform) => drivers::Driver::of(platform),
            None => drivers::Driver::of_library(&self.library).unwrap_or(drivers::Driver::UNKNOWN),
        }
    }

    /// How a sentence about a registered driver starts.
    pub(super) fn subject(&self) -> String {
        let place = self.registration.as_deref().unwrap_or_default();
        format!(
            "the driver `{}`, registered by `{place}`,",
            line(&self.library)
        )
    }

    pub(super) fn stem(&self) -> String {
        drivers::library_stem(&self.library)
    }

    /// Whether it lacks a registration, and is not known to find none of its hardware.
    pub(super) fn is_worth_registering(&self) -> bool {
        self.registration.is_none() && self.remedy.is_none() && (!self.loads || self.platforms > 0)
    }
}
