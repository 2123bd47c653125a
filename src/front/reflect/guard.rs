//! The declarations after a program that compile only where its interface is as reflected.
//!
//! They are plain C, with none of clang's or GNU's built-ins, since most drivers' compilers cannot
//! be tried. `interface::guard` has the form of their lines.

use super::{Reflector, all_of, requirements};
use crate::front::parse::types::{Member, Shape, Ty, Types};
use crate::front::parse::{Kernel, Parameter};
use crate::front::preprocess::Origin;
use crate::front::source::DependsOn;
use crate::front::table::{EnumId, RecordId};
use crate::interface::{GUARD_FILE, IF_CLANG, NO_WARNINGS, Program, Type, check_line, same_type};
use crate::sys::{insert_sorted, sort_by, sort_distinct};

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

/// A program's two sets of checks.
#[derive(Default)]
pub(crate) struct Guards {
    pub(crate) whole: Checks,
    /// Only those that can fail on the text as it is.
    pub(crate) needed: Checks,
}

#[derive(Default)]
pub(crate) struct Checks {
    /// Those of macros, which come before any is undefined.
    of_macros: String,
    /// The program's macros that are spelled like a word in the checks.
    hidden: Vec<String>,
    /// The extensions that a compiler may want enabled before it takes the types.
    extensions: Vec<String>,
    text: String,
}

impl Guards {
    pub(crate) fn append(&mut self, more: Self) {
        self.whole.append(more.whole);
        self.needed.append(more.needed);
    }
}

impl Checks {
    fn append(&mut self, more: Self) {
        self.text += &more.text;
        for (known, more) in [
            (&mut self.hidden, more.hidden),
            (&mut self.extensions, more.extensions),
        ] {
            known.extend(more);
            sort_distinct(known);
        }
    }

    /// Empty if there is no check.
    pub(crate) fn text(&self) -> String {
        if self.of_macros.is_empty() && self.text.is_empty() {
            return String::new();
        }
        let mut text = format!("#line 1 \"{GUARD_FILE}\"\n{NO_WARNINGS}{}", self.of_macros);
        for name in &self.hidden {
            let _ = writeln!(text, "#undef {name}");
        }
        for name in &self.extensions {
            let _ = writeln!(
                text,
                "#ifdef {name}\n#pragma OPENCL EXTENSION {name} : enable\n#endif"
            );
        }
        text + &self.text
    }
}

/// The words of some checks, apart from their directives and comments, sorted.
fn names_in(checks: &str) -> Vec<&str> {
    // The whole guard is as long as the program, so this is a plain loop.
    let (bytes, mut names) = (checks.as_bytes(), Vec::new());
    let (mut at, mut start, mut is_code) = (0, 0, true);
    while at < bytes.len() {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80.. => {}
            other => {
                if is_code
                    && start < at
                    && !matches!(
                        bytes[start..at],
                        [b'c', b'l', b'f', b'o', b'r', b'g', b'e', b'_', ..]
                    )
                    && let Err(position) = names.binary_search(&&checks[start..at])
                {
                    names.insert(position, &checks[start..at]);
                }
                // A check has neither sign in its code.
                is_code = other == b'\n' || (is_code && other != b'#' && other != b'/');
                start = at + 1;
            }
        }
        at += 1;
    }
    names
}

struct Guard<'a> {
    reflector: &'a Reflector<'a>,
    /// Whether to leave out what only an edit or an option could change.
    is_minimal: bool,
    /// The number of kernels that earlier readings have, which keeps this one's names apart.
    earlier: usize,
    text: String,
    checks: usize,
    /// The records and enums that are checked outside all blocks, and in the current one.
    checked: [HashSet<(Option<RecordId>, Option<EnumId>)>; 2],
    /// The extensions that a compiler may want enabled before it takes the types.
    extensions: Vec<String>,
}

/// What is checked under one condition.
#[derive(Default)]
struct Block<'a> {
    kernels: Vec<&'a Kernel>,
    types: Vec<Ty>,
}

/// A record that has a name: the one for the compiler, and the one for people.
struct Outer {
    exact: String,
    shown: String,
}

/// With an `earlier` reading, only the kernels that it lacks are checked.
pub(super) fn write(
    reflector: &Reflector<'_>,
    kernels: &[Kernel],
    extras: &[Ty],
    earlier: Option<&Program>,
) -> Guards {
    let checks = |is_minimal| {
        let guard = Guard {
            reflector,
            is_minimal,
            earlier: earlier.map_or(0, |it| it.kernels.len() + 1),
            text: String::new(),
            checks: 0,
            checked: Default::default(),
            extensions: Vec::new(),
        };
        guard.write(kernels, extras, earlier)
    };
    Guards {
        whole: checks(false),
        needed: checks(!reflector.output.has_doubtful_guard),
    }
}

impl Guard<'_> {
    fn write(mut self, kernels: &[Kernel], extras: &[Ty], earlier: Option<&Program>) -> Checks {
        let reflector = self.reflector;
        let mut blocks = HashMap::<String, Block<'_>>::new();
        for (kernel, exported) in kernels.iter().zip(&reflector.program.kernels) {
            let is_new =
                earlier.is_none_or(|it| it.kernels.iter().all(|k| k.name != exported.name));
            let mut parameters = kernel.parameters.iter().filter(|it| !self.is_opaque(it));
            if is_new
                && (self.checks_signature(kernel) || parameters.any(|it| self.can_fail(it.ty)))
            {
                let terms = self.conditions(kernel, earlier.is_some());
                let condition = exported.condition.as_ref().map(|_| all_of(&terms));
                let block = blocks.entry(condition.unwrap_or_default()).or_default();
                block.kernels.push(kernel);
            }
        }
        if earlier.is_none() {
            for (name, value) in reflector.unsure.get(&None).into_iter().flatten() {
                let _ = writeln!(self.text, "#ifdef {name}");
                self.value(name, *value);
                self.text += "#endif\n";
            }
            let enums = reflector.types.enums.ids();
            let enums = enums.filter(|id| reflector.unsure.contains_key(&Some(*id)));
            let enums = enums.map(|id| Shape::Enum(id).into());
            for ty in extras.iter().copied().chain(enums) {
                if self.can_fail(ty) {
                    let condition = all_of(&self.declared_under(ty));
                    blocks.entry(condition).or_default().types.push(ty);
                }
            }
        }
        let of_macros = std::mem::take(&mut self.text);

        // The block with no condition sorts first.
        let mut blocks = Vec::from_iter(blocks);
        sort_by(&mut blocks, |a, b| a.0.cmp(&b.0));
        for (condition, block) in &blocks {
            self.block(condition, block);
        }
        Checks {
            of_macros,
            hidden: self.hidden(),
            extensions: self.extensions,
            text: self.text,
        }
    }

    fn checks_signature(&self, kernel: &Kernel) -> bool {
        !self.is_minimal || kernel.may_differ
    }

    fn is_opaque(&self, parameter: &Parameter) -> bool {
        self.reflector.opaque_pointee(parameter).is_some()
    }

    /// A parameter's type with the name that an opaque pointee has, whatever that stands for.
    fn as_written(&self, parameter: &Parameter, is_exact: bool) -> Option<String> {
        let (name, pointee) = self.reflector.opaque_pointee(parameter)?;
        Some(Types::spell_pointer_to(&name, pointee, is_exact))
    }

    /// Whether a type, or what it points to, is to be checked wherever it is named.
    fn can_fail(&self, ty: Ty) -> bool {
        let types = self.reflector.types;
        let ty = match ty.shape {
            Shape::Pointer(pointee) => types.inner[pointee],
            _ => ty,
        };
        !self.is_minimal || types.contents(ty).may_differ
    }

    /// The words in the checks that must not be macros.
    fn hidden(&self) -> Vec<String> {
        let output = self.reflector.output;
        let mut hidden = Vec::new();
        for word in names_in(&self.text) {
            let symbol = output.symbols.intern(word);
            let on_device = || {
                output
                    .macros
                    .history(symbol)
                    .next()
                    .filter(|_| output.varies_by_device(symbol))
            };
            let definition = output.macros.definition(symbol).or_else(on_device);
            let origin = definition.map(|it| output.inclusions[it.inclusion].origin);
            let is_hidden = match Type::named(word) {
                // An option or edited text may redefine even a keyword, as `-Ddouble=float` does.
                Some(Type::Scalar(_)) => !word.starts_with('u'),
                Some(_) => false,
                // A driver's own macros must stay: PoCL renames every use of a built-in's name.
                None => origin.is_some_and(|it| it != Origin::Profile),
            };
            if is_hidden && !self.reflector.opaque.iter().any(|it| it == word) {
                hidden.push(word.to_owned());
            }
        }
        hidden
    }

    /// Lines after which `name` is the built-in type, if it is one that is no keyword.
    ///
    /// A macro of that name may be the user's. It may also be the driver's own way to have the type,
    /// as on Apple's, so it is replaced and not just undefined.
    fn restore_type(&mut self, name: &str) {
        let (scalar, attribute) = match Type::named(name) {
            Some(Type::Vector(scalar, lanes)) => (
                scalar,
                format!(" __attribute__((ext_vector_type({lanes})))"),
            ),
            Some(Type::Scalar(scalar)) if name.starts_with('u') => (scalar, String::new()),
            _ => return,
        };
        let (keywords, alias) = (scalar.name().replacen('u', "unsigned ", 1), self.new_name());
        let keywords = if scalar.is_float() {
            scalar.name()
        } else {
            &keywords
        };
        let _ = writeln!(
            self.text,
            "#ifdef {name}\n#undef {name}\n\
             typedef {keywords} {alias}{attribute}; // the device has `{name}`\n\
             #define {name} {alias}\n#endif"
        );
    }

    /// The conditions under which the types of a kernel's arguments are there to be checked.
    fn conditions(&mut self, kernel: &Kernel, is_further_reading: bool) -> Vec<String> {
        let Reflector { types, output, .. } = self.reflector;
        let mut terms = self.features(kernel);
        for parameter in &kernel.parameters {
            terms.extend(self.declared_under(parameter.ty));
            let ty = match parameter.ty.shape {
                Shape::Pointer(pointee) => types.inner[pointee],
                _ => parameter.ty,
            };
            // Where the kernel is absent, this may be as the profile has it.
            let tag_info = types.tag_info(ty).filter(|_| is_further_reading);
            if tag_info.is_some_and(|it| it.depends_on == DependsOn::Device)
                && self.declared_under(ty).is_empty()
            {
                terms.extend(output.lasting_condition(kernel.name));
            }
        }
        sort_distinct(&mut terms);
        terms
    }

    /// The conditions under which a compiler has the built-in types of a kernel's signature.
    fn features(&mut self, kernel: &Kernel) -> Vec<String> {
        let Reflector { types, output, .. } = self.reflector;
        let needs = requirements::of_signature(types, kernel, self.reflector.program.language);
        let mut names = needs.extensions;
        names.extend(needs.fp16.then(|| "cl_khr_fp16".to_owned()));
        names.extend(needs.images.then(|| "__IMAGE_SUPPORT__".to_owned()));
        let mut terms: Vec<_> = names
            .iter()
            .map(|name| format!("defined({name})"))
            .collect();
        if needs.fp64 {
            terms.push(
                "defined(cl_khr_fp64) || defined(cl_amd_fp64) || defined(__opencl_c_fp64)".into(),
            );
            names.push("cl_khr_fp64".into());
        }
        // A compiler knows these types only with extensions, which the kernel's own condition tests.
        if (kernel.parameters.iter()).any(|it| types.needs_extension(it.ty)) {
            terms.extend(output.lasting_condition(kernel.name));
        }
        for name in names.iter().filter(|name| name.starts_with("cl_")) {
            insert_sorted(&mut self.extensions, name);
        }
        terms
    }

    /// The conditions under which the struct or enum that a type is built on has its name.
    fn declared_under(&self, ty: Ty) -> Vec<String> {
        let Reflector { types, output, .. } = self.reflector;
        if let Shape::Pointer(inner) | Shape::Array(inner, _) | Shape::Pipe(inner) = ty.shape {
            return self.declared_under(types.inner[inner]);
        }
        let mut terms = Vec::new();
        if let Some(tag_info) = types.tag_info(ty) {
            let name = tag_info.tag.or(tag_info.typedef).map(|(_, at)| at);
            let places = [name, tag_info.is_complete.then_some(tag_info.first)];
            for at in places.into_iter().flatten() {
                terms.extend(output.lasting_condition(at));
            }
        }
        sort_distinct(&mut terms);
        terms
    }

    fn block(&mut self, condition: &str, block: &Block<'_>) {
        if !condition.is_empty() {
            let _ = writeln!(self.text, "#if {condition}");
        }
        let (start, mut prototypes) = (self.text.len(), String::new());
        for kernel in &block.kernels {
            let checks_signature = self.checks_signature(kernel);
            for parameter in &kernel.parameters {
                if !self.is_opaque(parameter) && (checks_signature || self.can_fail(parameter.ty)) {
                    self.named(parameter.ty);
                }
            }
            prototypes.extend(self.prototype(kernel).filter(|_| checks_signature));
        }
        if !prototypes.is_empty() {
            // Clspv takes a prototype at file scope for a second definition. Inside a function, C
            // does not promise that a conflict is reported, but clang reports it.
            let name = self.new_name();
            let _ = write!(
                self.text,
                "{IF_CLANG}static inline void {name}(void) {{\n#endif\n\
                 {prototypes}{IF_CLANG}}}\n#endif\n"
            );
        }
        for ty in &block.types {
            self.named(*ty);
        }
        let checks = self.text.split_off(start);
        for name in names_in(&checks) {
            self.restore_type(name);
        }
        self.text += &checks;
        let checked = std::mem::take(&mut self.checked[1]);
        if condition.is_empty() {
            self.checked[0] = checked;
            return;
        }
        // Without its types, a kernel can be there only with another signature.
        self.text += "#else\n";
        for kernel in &block.kernels {
            let (name, signature) = (self.reflector.word(kernel.name), self.signature(kernel));
            let _ = writeln!(self.text, "typedef char {name}; // {signature}");
        }
        self.text += "#endif\n";
    }

    fn signature(&self, kernel: &Kernel) -> String {
        let show = |it| {
            self.as_written(it, false)
                .unwrap_or_else(|| self.show(it.ty))
        };
        let types = Vec::from_iter(kernel.parameters.iter().map(show));
        let name = self.reflector.word(kernel.name);
        format!("the kernel `{name}` takes ({})", types.join(", "))
    }

    /// A prototype that conflicts with any other definition, and passes where there is none.
    fn prototype(&self, kernel: &Kernel) -> Option<String> {
        let spell = |it| self.as_written(it, true).or_else(|| self.spell(it.ty));
        let spelled = kernel.parameters.iter().map(spell);
        let types = spelled.collect::<Option<Vec<_>>>()?;
        let list = if types.is_empty() {
            "void".into()
        } else {
            types.join(", ")
        };
        let (name, signature) = (self.reflector.word(kernel.name), self.signature(kernel));
        Some(format!("void {name}({list}); // {signature}\n"))
    }

    fn spell(&self, ty: Ty) -> Option<String> {
        self.reflector
            .types
            .spell_exactly(ty, self.reflector.output.symbols)
    }

    fn show(&self, ty: Ty) -> String {
        self.reflector
            .types
            .spell(ty, self.reflector.output.symbols)
    }

    /// Whether a record or an enum still has to be checked. From now on it does not.
    fn is_new(&mut self, shape: Shape) -> bool {
        let key = match shape {
            Shape::Record(index) => (Some(index), None),
            Shape::Enum(index) => (None, Some(index)),
            _ => return true,
        };
        !self.checked[0].contains(&key) && self.checked[1].insert(key)
    }

    /// Checks the layout of a type that has a name, or of the one that it is built on.
    fn named(&mut self, ty: Ty) {
        let Reflector { types, unsure, .. } = self.reflector;
        match ty.shape {
            Shape::Pointer(inner) | Shape::Array(inner, _) => {
                if let Shape::Pointer(_) = types.inner[inner].shape {
                    self.check("sizeof(__global char *) == 8", "a pointer has 8 bytes");
                }
                return self.named(types.inner[inner]);
            }
            Shape::Record(_) | Shape::Enum(_) | Shape::Alias(..) => {}
            _ => return,
        }
        let bare = Ty::from(ty.shape);
        let Some(layout) = types.layout(bare).ok().filter(|_| self.is_new(ty.shape)) else {
            return;
        };
        if let Shape::Enum(index) = ty.shape
            && (!self.is_minimal || types.enums[index].tag_info.depends_on != DependsOn::Nothing)
        {
            for (name, value) in unsure.get(&Some(index)).into_iter().flatten() {
                self.value(name, *value);
            }
        }
        if let Some(exact) = self.spell(bare) {
            let (shown, size) = (self.show(bare), layout.size);
            self.check(
                &format!("sizeof({exact}) == {size}"),
                &format!("`{shown}` has {size} bytes"),
            );
            if let Shape::Record(index) = ty.shape {
                self.members(index, &Outer { exact, shown }, "", 0);
            }
        }
    }

    /// Checks the members of a record that lies at `path` and `base` in `outer`.
    fn members(&mut self, record: RecordId, outer: &Outer, path: &str, base: u64) {
        let Reflector { types, output, .. } = self.reflector;
        for member in &types.records[record].members {
            let (element, dimensions) = types.innermost(member.ty);
            let mut inner_path = path.to_owned();
            if let Some(name) = member.name {
                inner_path += output.symbols.text(name);
                self.member(member, outer, &inner_path, base + member.offset);
                inner_path = format!("{inner_path}{}.", "[0]".repeat(dimensions));
            }
            match element.shape {
                Shape::Record(inner) if self.spell(element).is_none() => {
                    if self.is_new(element.shape) {
                        self.members(inner, outer, &inner_path, base + member.offset);
                    }
                }
                Shape::Pointer(_) => {}
                _ => self.named(element),
            }
        }
    }

    fn member(&mut self, member: &Member, outer: &Outer, path: &str, offset: u64) {
        let (types, Outer { exact, shown }) = (self.reflector.types, outer);
        let mut place = format!("((__global {exact} *)0)->{path}");
        self.check(
            &format!("(size_t)&{place} == {offset}"),
            &format!("`{path}` of `{shown}` is at byte {offset}"),
        );
        let assumption = format!("`{path}` of `{shown}` is `{}`", self.show(member.ty));
        let mut ty = member.ty;
        // Each dimension counts: `[2][3]` is as large as `[3][2]`.
        while let Ok(layout) = types.layout(ty) {
            let is_derived = matches!(ty.shape, Shape::Array(..) | Shape::Pointer(_));
            if let Some(name) = self.spell(ty.shape.into()).filter(|_| !is_derived) {
                self.check(&same_type(&format!("&{place}"), &name), &assumption);
            } else if layout.size > 0 {
                self.check(&format!("sizeof({place}) == {}", layout.size), &assumption);
            }
            let Shape::Array(element, _) = ty.shape else {
                break;
            };
            (ty, place) = (types.inner[element], place + "[0]");
        }
    }

    fn value(&mut self, name: &str, value: i128) {
        let condition = format!("(unsigned long)({name}) == {}UL", value as u64);
        self.check(
            &condition,
            &format!("`{name}` is {value}; make it a run-time define if it must differ"),
        );
    }

    fn check(&mut self, condition: &str, assumption: &str) {
        let name = self.new_name();
        self.text += &check_line(&name, condition, assumption);
    }

    fn new_name(&mut self) -> String {
        self.checks += 1;
        format!("clforge_{}_{}", self.earlier, self.checks)
    }
}
