//! Turns interfaces into Rust and C text. The same interfaces always give the same bytes.

mod bindings;
mod catalog;
mod code;
mod constants;
mod defines;
mod doc;
mod exposed;
mod ident;
mod kernel;
mod record;
mod value;
mod variants;

pub(crate) use bindings::{Interfaces, bindings};
pub(crate) use constants::is_c_header;
pub(crate) use constants::{ConstantFile, ConstantProgram, c_header, constants};

/// What the user asked of the generated types.
#[derive(Clone, Debug, Default)]
pub(crate) struct TypeOptions {
    /// Paths of derive macros, each for one type or for all structs.
    pub(crate) derives: Vec<(Option<String>, String)>,
    /// Names in the source, with the paths of the Rust types that stand for them.
    pub(crate) mapped: Vec<(String, String)>,
    /// The types that other crates have generated.
    pub(crate) imported: Vec<SharedType>,
}

/// A generated type, as one crate tells another of it.
#[derive(Clone, Debug)]
pub(crate) struct SharedType {
    /// Equal for two types only if they have the same name, meaning and layout.
    pub(crate) key: String,
    pub(crate) path: String,
}

crate::pack::wire::wire_struct!(SharedType: key, path);

impl TypeOptions {
    /// The user's own type for the record of this name.
    fn mapping(&self, name: &str) -> Option<&str> {
        Some(&self.mapped.iter().rev().find(|it| it.0 == name)?.1)
    }

    /// Another crate's type for a definition, unless the user has mapped that.
    fn import(&self, definition: catalog::Definition<'_>) -> Option<&str> {
        let key = definition
            .key()
            .filter(|_| self.mapping(definition.name()).is_none())?;
        Some(&self.imported.iter().find(|it| it.key == key)?.path)
    }
    /// Every Rust path that is written into the bindings.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        let derives = self.derives.iter().map(|(_, path)| path);
        derives.chain(self.mapped.iter().map(|(_, path)| path))
    }

    /// Every type that the options name.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        let derives = self.derives.iter().filter_map(|(name, _)| name.as_ref());
        derives.chain(self.mapped.iter().map(|(name, _)| name))
    }

    /// The `derive` attribute of a type: the `usual` traits, then the user's.
    fn derive(&self, name: &str, is_struct: bool, usual: &[&str]) -> String {
        let mut traits = usual.to_vec();
        for (ty, path) in &self.derives {
            let wanted = ty.as_ref().map_or(is_struct, |ty| ty == name);
            // `Default` is implemented by hand, since long arrays lack it.
            if wanted && path != "Default" && !traits.contains(&path.as_str()) {
                traits.push(path);
            }
        }
        format!("#[derive({})]", traits.join(", "))
    }
}
