//! The declarations after a program that compile only where its interface is as reflected.
//!
//! Each check is one line that ends with its assumption in words, which is how
//! `interface::broken_assumptions` turns a compiler's log back into reasons.

use super::{Reflector, all_of, requirements};
use crate::front::parse::Kernel;
use crate::front::parse::types::{Member, Shape, Ty};
use crate::front::preprocess::Origin;
use crate::front::table::{EnumId, RecordId};
use crate::interface::GUARD_FILE;
use crate::sys::text::words;
use crate::sys::{insert_sorted, sort_by, sort_distinct};

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

struct Guard<'a> {
    reflector: &'a Reflector<'a>,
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

pub(super) fn write(reflector: &Reflector<'_>, kernels: &[Kernel], extras: &[Ty]) -> String {
    let mut guard = Guard {
        reflector,
        text: String::new(),
        checks: 0,
        checked: Default::default(),
        extensions: Vec::new(),
    };
    for (name, value) in reflector.unsure.get(&None).into_iter().flatten() {
        let _ = writeln!(guard.text, "#ifdef {name}");
        guard.value(name, *value);
        guard.text += "#endif\n";
    }
    let macros = std::mem::take(&mut guard.text);

    // The block with no condition sorts first.
    let mut blocks = HashMap::<String, Block<'_>>::new();
    for (kernel, exported) in kernels.iter().zip(&reflector.program.kernels) {
        let mut terms = guard.features(kernel);
        for parameter in &kernel.parameters {
            terms.extend(guard.declared_under(parameter.ty));
        }
        sort_distinct(&mut terms);
        let condition = exported.condition.as_ref().map(|_| all_of(&terms));
        let block = blocks.entry(condition.unwrap_or_default()).or_default();
        block.kernels.push(kernel);
    }
    let enums = reflector.types.enums.ids();
    let enums = enums.filter(|id| reflector.unsure.contains_key(&Some(*id)));
    let enums = enums.map(|id| Shape::Enum(id).into());
    for ty in extras.iter().copied().chain(enums) {
        let condition = all_of(&guard.declared_under(ty));
        blocks.entry(condition).or_default().types.push(ty);
    }
    let mut blocks = Vec::from_iter(blocks);
    sort_by(&mut blocks, |a, b| a.0.cmp(&b.0));
    for (condition, block) in &blocks {
        guard.block(condition, block);
    }
    let preamble = guard.preamble();
    format!("#line 1 \"{GUARD_FILE}\"\n{macros}{preamble}{}", guard.text)
}

impl Guard<'_> {
    /// Keeps the program's macros away from the checks, and enables what they need.
    fn preamble(&self) -> String {
        let output = self.reflector.output;
        let code = self
            .text
            .lines()
            .filter_map(|line| Some(line.split_once(" // ")?.0));
        let names = code
            .flat_map(words)
            .filter(|it| !it.starts_with("clforge_"));
        let mut text = String::new();
        let mut sorted: Vec<_> = names.collect();
        sort_distinct(&mut sorted);
        for word in &sorted {
            let symbol = output.symbols.intern(word);
            // A driver's own macros must stay: PoCL renames every use of a built-in's name.
            let origin = output
                .macros
                .definition(symbol)
                .map(|d| output.inclusions[d.inclusion].origin);
            // An option or edited text may redefine a type, as `-Ddouble=float` does.
            let is_type = matches!(
                Shape::builtin(word),
                Some(Shape::Number(_) | Shape::Vector(..))
            );
            if is_type || origin.is_some_and(|origin| origin != Origin::Profile) {
                let _ = writeln!(text, "#undef {word}");
            }
        }
        for name in &self.extensions {
            let _ = writeln!(
                text,
                "#ifdef {name}\n#pragma OPENCL EXTENSION {name} : enable\n#endif"
            );
        }
        text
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
        for kernel in &block.kernels {
            self.kernel(kernel);
        }
        for ty in &block.types {
            self.named(*ty);
        }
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
        let types = Vec::from_iter(kernel.parameters.iter().map(|it| self.show(it.ty)));
        let name = self.reflector.word(kernel.name);
        format!("the kernel `{name}` takes ({})", types.join(", "))
    }

    /// A prototype that conflicts with any other definition, and passes where there is none.
    fn kernel(&mut self, kernel: &Kernel) {
        for parameter in &kernel.parameters {
            self.named(parameter.ty);
        }
        let spelled = kernel.parameters.iter().map(|it| self.spell(it.ty));
        if let Some(types) = spelled.collect::<Option<Vec<_>>>() {
            let list = if types.is_empty() {
                "void".into()
            } else {
                types.join(", ")
            };
            let (name, signature) = (self.reflector.word(kernel.name), self.signature(kernel));
            let _ = writeln!(self.text, "__kernel void {name}({list}); // {signature}");
        }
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
                return self.named(types.inner[inner]);
            }
            Shape::Record(_) | Shape::Enum(_) | Shape::Alias(..) => {}
            _ => return,
        }
        let bare = Ty::from(ty.shape);
        let Some(layout) = types.layout(bare).ok().filter(|_| self.is_new(ty.shape)) else {
            return;
        };
        if let Shape::Enum(index) = ty.shape {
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
        self.check(
            &format!("__builtin_offsetof({exact}, {path}) == {offset}"),
            &format!("`{path}` of `{shown}` is at byte {offset}"),
        );
        let assumption = format!("`{path}` of `{shown}` is `{}`", self.show(member.ty));
        let mut place = format!("((__global {exact} *)0)->{path}");
        let mut ty = member.ty;
        // Each dimension counts: `[2][3]` is as large as `[3][2]`.
        while let Ok(layout) = types.layout(ty) {
            let is_derived = matches!(ty.shape, Shape::Array(..) | Shape::Pointer(_));
            if let Some(name) = self.spell(ty.shape.into()).filter(|_| !is_derived) {
                self.check(
                    &format!("__builtin_types_compatible_p(__typeof__({place}), {name})"),
                    &assumption,
                );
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
        self.checks += 1;
        let name = format!("clforge_check_{}", self.checks);
        let _ = writeln!(
            self.text,
            "typedef char {name}[{condition} ? 1 : -1]; // {assumption}"
        );
    }
}
