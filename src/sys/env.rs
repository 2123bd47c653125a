//! The environment variables, with a record of which ones were read.

use super::threads::locked;
use std::{ffi::OsString, sync::Mutex};

/// The process's environment, or a stand-in for it.
#[derive(Debug, Default)]
pub(crate) struct Env {
    fixed: Option<Vec<(String, OsString)>>,
    read: Mutex<Vec<String>>,
}

impl Env {
    /// The environment of this process. Only an entry point calls this, and passes the result down.
    pub(crate) fn current() -> Self {
        Self::default()
    }

    /// An environment that has these variables and no others.
    #[cfg(test)]
    pub(crate) fn of<K: Into<String>, V: Into<OsString>>(
        vars: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let vars = vars.into_iter().map(|(k, v)| (k.into(), v.into()));
        Self {
            fixed: Some(vars.collect()),
            ..Self::default()
        }
    }

    /// The value of a variable, even an empty one.
    pub(crate) fn raw(&self, name: &str) -> Option<OsString> {
        super::insert_sorted(&mut locked(&self.read), name);
        self.peek(name)
    }

    /// As [`Env::raw`], but a change of the variable does not rerun a build script.
    pub(crate) fn peek(&self, name: &str) -> Option<OsString> {
        match &self.fixed {
            Some(vars) => Some(vars.iter().find(|it| it.0 == name)?.1.clone()),
            None => std::env::var_os(name),
        }
    }

    /// The value of a variable. An empty one counts as unset.
    pub(crate) fn get(&self, name: &str) -> Option<OsString> {
        self.raw(name).filter(|value| !value.is_empty())
    }

    /// The value of a variable, as text.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name)?.to_string_lossy().into_owned())
    }

    /// The value of a variable that Cargo gives to every build script.
    pub(crate) fn given_by_cargo(&self, name: &str) -> crate::Result<OsString> {
        self.get(name).ok_or_else(|| {
            crate::Error::config(format!("`{name}` is not set"))
                .help("call this from build.rs; elsewhere, use the `clforge` command")
        })
    }

    /// The names of the variables that are wanted. Every load asks this, so the loop is a plain one.
    pub(crate) fn names(&self, is_wanted: &dyn Fn(&[u8]) -> bool) -> Vec<String> {
        if let Some(vars) = &self.fixed {
            let names = vars.iter().map(|it| it.0.clone());
            return names.filter(|name| is_wanted(name.as_bytes())).collect();
        }
        let mut names = Vec::new();
        for (name, _) in std::env::vars_os() {
            if is_wanted(name.as_encoded_bytes()) {
                names.extend(name.into_string());
            }
        }
        names
    }

    /// The variables read so far that Cargo must be asked to watch.
    pub(super) fn watched(&self) -> Vec<String> {
        let read = locked(&self.read);
        let names = read.iter().filter(|name| !is_set_by_cargo(name));
        names.cloned().collect()
    }
}

/// Cargo tracks what it gives to a build script by itself, and cannot be asked to.
fn is_set_by_cargo(name: &str) -> bool {
    let families = [
        "CARGO_CFG_",
        "CARGO_ENCODED_",
        "CARGO_MANIFEST_",
        "CARGO_PKG_",
    ];
    matches!(
        name,
        "HOST" | "NUM_JOBS" | "OUT_DIR" | "RUSTC_LINKER" | "TARGET"
    ) || families.iter().any(|family| name.starts_with(family))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_variable_counts_as_unset_unless_it_is_read_raw() {
        let env = Env::of([("EMPTY", "")]);
        assert_eq!(env.get("EMPTY"), None);
        assert_eq!(env.raw("EMPTY"), Some(OsString::new()));
    }

    #[test]
    fn what_was_read_is_watched_unless_cargo_sets_it() {
        let env = Env::of([("PATH", "/bin"), ("TARGET", "any")]);
        env.peek("PATH");
        env.get("TARGET");
        env.get("UNSET");
        assert_eq!(env.watched(), ["UNSET"]);
    }
}
