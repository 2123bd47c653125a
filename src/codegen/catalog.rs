//! Which types and constants the programs share, and what each is called.

use super::ident::Names;
use super::value::{literal, scalar};
use crate::interface::{Constant, Enum, Program, Record, Type};
use std::collections::{HashMap, HashSet};

/// Names that the generated code, or the line that includes it, uses for types and modules.
const OWN_TYPES: &str = "Program Loaded bool char str usize i8 u8 i16 u16 i32 u32 i64 u64 f32 f64 \
    clforge clforge_bindings";
/// The generated code's own functions and variables, which a constant would clash with or capture.
const OWN_VALUES: &str =
    "load load_with load_all open select_device verify context options programs value union";
/// Names that are patterns in all bindings.
const OWN_PATTERNS: &str = "Program PROGRAMS None Some Ok Err";

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Record(&'a Record),
    Enum(&'a Enum),
    Constant(&'a Constant),
}

/// A type or constant, once for all the programs that agree on it.
pub(super) struct Item<'a> {
    pub(super) ident: String,
    pub(super) definition: Definition<'a>,
    /// The first program that has it.
    pub(super) first: usize,
    /// Whether it stands at the top level. If programs disagree about a name, each meaning stands
    /// in the module of its first program instead.
    pub(super) is_shared: bool,
    /// The items that its fields have as types.
    pub(super) parts: Vec<usize>,
}

/// One program's view of the catalog.
pub(super) struct Module<'a> {
    pub(super) program: &'a Program,
    pub(super) ident: String,
    /// Its items: the enums, then the records, then the constants.
    pub(super) items: Vec<usize>,
    /// Names that a parameter cannot have here, since they would be read as patterns.
    pub(super) patterns: Names,
}

pub(super) struct Catalog<'a> {
    /// The programs', then the headers', then those that only tests have.
    pub(super) modules: Vec<Module<'a>>,
    /// How many there are of the first two sorts.
    pub(super) public: usize,
    pub(super) items: Vec<Item<'a>>,
    /// The patterns of all modules.
    pub(super) patterns: Names,
    /// Modules and items. One `use` line imports both the type and the value of a name, so a
    /// constant and a struct cannot share one.
    pub(super) names: Names,
    /// What a constant or an enum cannot be called.
    own_values: Names,
    /// Identifiers by name, by how many items of that name came before it in its program, and by
    /// whether it is a value.
    idents: HashMap<(&'a str, usize, bool), String>,
    /// Items by a text that is equal when two definitions agree.
    shapes: HashMap<String, usize>,
}

impl<'a> Catalog<'a> {
    /// `tests` add items, but change none of the others'.
    pub(super) fn new(programs: &[&'a Program], tests: &[&'a Program]) -> Self {
        let mut catalog = Self {
            public: programs.len(),
            modules: Vec::new(),
            items: Vec::new(),
            patterns: Names::reserving(OWN_PATTERNS),
            names: Names::reserving(OWN_TYPES),
            own_values: Names::reserving(&format!("{OWN_VALUES} {OWN_PATTERNS}")),
            idents: HashMap::new(),
            shapes: HashMap::new(),
        };
        for &program in programs {
            catalog.add_module(program, &program.name);
        }
        for (position, program) in programs.iter().enumerate() {
            catalog.add_items(position, &program.constants);
        }
        catalog.share();
        for &program in tests {
            catalog.add_module(program, &format!("clforge_tests_{}", program.name));
            catalog.add_items(catalog.modules.len() - 1, &[]);
        }
        catalog
    }

    fn add_module(&mut self, program: &'a Program, name: &str) {
        self.modules.push(Module {
            program,
            ident: self.names.claim(name),
            items: Vec::new(),
            patterns: Names::reserving(OWN_PATTERNS),
        });
    }

    fn add_items(&mut self, position: usize, constants: &'a [Constant]) {
        let program = self.modules[position].program;
        let enums = program.enums.iter().map(Definition::Enum);
        let records = program.records.iter().map(Definition::Record);
        let mut repeats = HashMap::new();
        for definition in enums
            .chain(records)
            .chain(constants.iter().map(Definition::Constant))
        {
            let repeat = repeats.entry(definition.name()).or_insert(0);
            let item = self.intern(position, definition, *repeat);
            self.modules[position].items.push(item);
            *repeat += 1;
        }
    }

    /// The Rust type for `ty`, as written where `module`'s items are in scope.
    pub(super) fn rust_type(&self, module: &Module<'_>, ty: &Type) -> String {
        self.spell(module, ty, &|item| item.ident.clone())
    }

    /// The Rust type for `ty`, as written in any module. It is the same for types that are the same.
    pub(super) fn rust_path(&self, module: &Module<'_>, ty: &Type) -> String {
        let path =
            |item: &Item<'_>| format!("super::{}::{}", self.modules[item.first].ident, item.ident);
        self.spell(module, ty, &path)
    }

    fn spell(&self, module: &Module<'_>, ty: &Type, name: &dyn Fn(&Item<'_>) -> String) -> String {
        match ty {
            Type::Scalar(number) => scalar(*number).to_owned(),
            Type::Vector(lane, lanes) => format!("::clforge::types::{lane:?}{lanes}"),
            Type::Array(element, length) => {
                format!("[{}; {length}]", self.spell(module, element, name))
            }
            Type::Record(_) | Type::Enum(_) | Type::Void => match module.item(ty) {
                Some(item) => name(&self.items[item]),
                None => "::clforge::types::Void".to_owned(),
            },
        }
    }

    fn intern(&mut self, position: usize, definition: Definition<'a>, repeat: usize) -> usize {
        let ident = self.ident(position, definition, repeat);
        let module = &self.modules[position];
        let mut parts = Vec::new();
        let shape = match definition {
            Definition::Constant(constant) => literal(constant) + constant.ty.name(),
            Definition::Enum(definition) => {
                let values = definition.values.iter();
                let values = values.map(|value| format!("{}={},", value.name, literal(value)));
                values.collect::<String>() + definition.repr.name()
            }
            Definition::Record(record) => {
                let mut shape = format!("{} {} {}", record.is_union, record.size, record.align);
                for field in &record.fields {
                    let (ty, item) = (self.rust_type(module, &field.ty), module.item(&field.ty));
                    shape += &format!(",{} {ty} {item:?} {}", field.name, field.offset);
                    parts.extend(item);
                }
                shape
            }
        };
        let known = self.shapes.entry(format!("{ident} {shape}"));
        *known.or_insert_with(|| {
            self.items.push(Item {
                ident,
                definition,
                first: position,
                is_shared: false,
                parts,
            });
            self.items.len() - 1
        })
    }

    fn ident(&mut self, position: usize, definition: Definition<'a>, repeat: usize) -> String {
        let name = definition.name();
        // An enum is a tuple struct, and so a value and a pattern as a constant is.
        let is_value = !matches!(definition, Definition::Record(_));
        let known = self.idents.entry((name, repeat, is_value));
        let ident = known.or_insert_with(|| {
            if is_value {
                self.names.claim_beside(name, &self.own_values)
            } else {
                self.names.claim(name)
            }
        });
        if is_value {
            self.patterns.reserve(ident);
            self.modules[position].patterns.reserve(ident);
        }
        ident.clone()
    }

    fn share(&mut self) {
        let mut meanings = HashMap::new();
        for item in &self.items {
            *meanings.entry(item.ident.clone()).or_insert(0_usize) += 1;
        }
        let mut unexported = HashSet::new();
        for module in &self.modules {
            unexported.extend(module.program.unexported.iter().map(String::as_str));
        }
        for index in 0..self.items.len() {
            let item = &self.items[index];
            let is_disputed = matches!(item.definition, Definition::Constant(it) if unexported.contains(&*it.name));
            self.items[index].is_shared = meanings[&item.ident] == 1
                && !is_disputed
                && item.parts.iter().all(|&part| self.items[part].is_shared);
        }
    }
}

impl Module<'_> {
    /// The item that `ty` is, or is an array of.
    pub(super) fn item(&self, ty: &Type) -> Option<usize> {
        match ty {
            Type::Enum(index) => Some(self.items[*index]),
            Type::Record(index) => Some(self.items[self.program.enums.len() + index]),
            Type::Array(element, _) => self.item(element),
            Type::Scalar(_) | Type::Vector(..) | Type::Void => None,
        }
    }
}

impl<'a> Definition<'a> {
    /// The key of a [`SharedType`](super::SharedType), unless its meaning is not known.
    pub(super) fn key(self) -> Option<String> {
        let (fingerprint, align) = match self {
            Self::Record(record) => (record.fingerprint, record.align),
            Self::Enum(definition) => (definition.fingerprint, definition.repr.size()),
            Self::Constant(_) => return None,
        };
        (fingerprint != 0).then(|| format!("{fingerprint:x}-{align}"))
    }

    pub(super) fn name(self) -> &'a str {
        match self {
            Self::Record(record) => &record.name,
            Self::Enum(definition) => &definition.name,
            Self::Constant(constant) => &constant.name,
        }
    }
}
