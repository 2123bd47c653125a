//! Run-time defines.

use super::RustValue;

/// What stands for the value of an optional define that is not defined.
pub(crate) const ABSENT: &str = "<absent>";

/// A run-time define: a macro whose value is given when the program is loaded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Parameter {
    /// The macro's name.
    pub name: String,
    /// The value under which the bindings and offline artifacts were made, or `<absent>`.
    pub sample: String,
    /// The parameters of a function-like macro, such as `(a, b)`. Empty for any other.
    pub list: String,
    /// Whether a load may leave it undefined.
    pub is_optional: bool,
    /// Its field in the bindings' struct of defines. Packs do not store this.
    pub(crate) field: RustValue,
}

impl Parameter {
    /// Reads what [`Parameter::declaration`] gives.
    pub(crate) fn declared(declaration: &str, sample: String) -> Self {
        let head = declaration.strip_suffix('?').unwrap_or(declaration);
        let (name, list) = head.split_at(head.find('(').unwrap_or(head.len()));
        Self {
            name: name.to_owned(),
            sample,
            list: list.to_owned(),
            is_optional: head != declaration,
            field: RustValue::default(),
        }
    }

    /// What follows `#define`.
    pub(crate) fn head(&self) -> String {
        [&*self.name, &self.list].concat()
    }

    /// Its head, and a `?` if it is optional.
    pub(crate) fn declaration(&self) -> String {
        self.head() + if self.is_optional { "?" } else { "" }
    }

    /// The replacement text that `value` stands for, unless it leaves the macro undefined.
    pub(crate) fn text<'a>(&self, value: &'a str) -> Option<&'a str> {
        Some(value).filter(|_| !self.is_optional || value != ABSENT)
    }
}

impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.sample == other.sample && self.declaration() == other.declaration()
    }
}

impl Eq for Parameter {}
