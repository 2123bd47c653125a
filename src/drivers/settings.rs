//! The environment variables that may change what a driver's compiler makes.
//!
//! Drivers gain variables with every release, so a list of those that matter would always miss
//! some. Each driver has whole families instead, less the members that are known to be harmless.

use super::table::{DRIVERS, Driver};
use crate::pack::Digest;
use crate::sys::{Env, sort_by};
use std::ffi::OsString;

/// These choose a loader, a device or a folder, or make a driver talk. None changes its code.
const HARMLESS: &[&str] = &[
    "*_CACHE",
    "*_CACHE_*",
    "*_DIR",
    "*_HOME",
    "*_LOG",
    "*_LOG_FILE",
    "*_LOG_LEVEL",
    "*_ROOT",
    "*_VISIBLE_DEVICES",
    "OCL_ICD_*",
    "OPENCL_DYLIB_PATH",
    "OPENCL_VENDOR_PATH",
];

/// Makes Intel's GPU driver read hundreds of variables that share no prefix, all in camel case.
const INTEL_DEBUG_KEYS: &str = "NEOReadDebugKeys";

/// Each variable with a hash of its value.
pub(crate) fn digests(variables: &[(String, OsString)]) -> Vec<Digest> {
    let digest = |(name, value): &(String, OsString)| Digest::of(name, value.as_encoded_bytes());
    variables.iter().map(digest).collect()
}

impl Driver {
    /// Its variables that are set and may matter, sorted, each with a hash of its value.
    pub(crate) fn settings(&self, env: &Env) -> Vec<Digest> {
        digests(&self.variables(env))
    }

    /// As [`Driver::settings`], with the values themselves.
    pub(crate) fn variables(&self, env: &Env) -> Vec<(String, OsString)> {
        let has_debug_keys = env.peek(INTEL_DEBUG_KEYS).is_some();
        // Two bytes rule out most names, at little cost in a debug build.
        let rows = self.rows().iter().chain([self]);
        let prefixes = rows.flat_map(|row| row.variable_prefixes);
        let mut seconds = [0_u128; 256];
        for prefix in prefixes.map(|it| it.as_bytes()) {
            seconds[usize::from(prefix[0])] |= 1 << prefix[1];
        }
        let mut names = env.names(&|name| match *name {
            [first, second @ ..128, ..] => {
                has_debug_keys || seconds[first as usize] >> second & 1 == 1
            }
            _ => false,
        });
        names.retain(|name| self.reads(name, has_debug_keys));
        sort_by(&mut names, Ord::cmp);
        let with_value = |name: String| Some((name.clone(), env.raw(&name)?));
        names.into_iter().filter_map(with_value).collect()
    }

    /// Those of some recorded settings that are this driver's.
    pub(crate) fn own_settings<'a>(&self, recorded: &'a [Digest]) -> Vec<&'a Digest> {
        let has_debug_keys = recorded.iter().any(|it| it.name == INTEL_DEBUG_KEYS);
        let own = recorded
            .iter()
            .filter(|it| self.reads(&it.name, has_debug_keys));
        own.collect()
    }

    /// Most unknown drivers are built from the parts of known ones.
    fn rows(&self) -> &[Self] {
        if self.is_known() {
            std::slice::from_ref(self)
        } else {
            DRIVERS
        }
    }

    fn reads(&self, name: &str, has_debug_keys: bool) -> bool {
        let rows = self.rows();
        let in_family = |row: &Self| {
            let is_debug_key = has_debug_keys
                && row.variable_prefixes.contains(&"NEO")
                && name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase);
            is_debug_key
                || row
                    .variable_prefixes
                    .iter()
                    .any(|family| name.starts_with(family))
        };
        let mut harmless = rows.iter().flat_map(|row| row.harmless).chain(HARMLESS);
        (in_family(self) || rows.iter().any(in_family))
            && !harmless.any(|pattern| crate::sys::text::matches(pattern, name))
    }
}
