//! Tests the assumptions of a guard that a compiler has refused, without what it may have refused.
//!
//! Each check becomes a function that returns its condition, and a kernel reports those. Signatures
//! are compared with what the driver says of each argument. Where that is a typedef's name, one
//! more check holds the name to the type.

use super::BuildSettings;
use super::build::{compile, create_kernel};
use crate::interface::{
    self, Arg, ArgKind, GUARD_FILE, ImageShape, Type, broken_assumptions, read_check, same_type,
};
use crate::runtime::argument_info::{self, DriverArg};
use crate::runtime::probe;
use opencl3::{context::Context, program::Program};

const KERNEL: &str = "clforge_prove";

/// What the kernel leaves in a word. One that is untouched is for a check that does not apply.
const UNTOUCHED: u32 = 2;

pub(super) enum Verdict {
    Holds,
    /// With the assumptions that were found wrong, if they can be named.
    Fails(Vec<String>),
    /// With the reason.
    Unknown(String),
}

/// A program's checks, as code that runs. Its lines end with their assumptions, as a guard's do.
struct Probe {
    text: String,
    assumptions: Vec<String>,
}

impl Probe {
    fn add(&mut self, condition: &str, assumption: &str) {
        let name = format!("{KERNEL}_{}", self.assumptions.len());
        self.text += &format!(
            "int {name}(void) {{ return {condition}; }} // {assumption}\n#define {name}_applies\n"
        );
        self.assumptions.push(assumption.to_owned());
    }

    /// Adds the checks that `found`, the driver's name for the type of `arg`, is the right type.
    /// Gives nothing if there is no way to write that type.
    fn add_type(
        &mut self,
        arg: &Arg,
        found: &str,
        program: &interface::Program,
        assumption: &str,
    ) -> Option<()> {
        // The driver's name is the one that was left after macros, so no later one may change it.
        let word = found.split('[').next()?.split_whitespace().last()?;
        if Type::named(word).is_none() && ImageShape::named(word).is_none() && word != "sampler_t" {
            self.text += &format!("#undef {word}\n");
        }
        let opaque = match &arg.kind {
            ArgKind::Image(shape, _) => shape.name(),
            ArgKind::Sampler => "sampler_t",
            _ => return self.add_data_type(arg, found, program, assumption),
        };
        if found != opaque {
            // Nothing converts from these types.
            let name = format!("{KERNEL}_at_{}", self.text.len());
            self.text += &format!(
                "void {name}({found} {name}_x) {{}} \
                 void {name}_from({} {name}_x) {{ {name}({name}_x); }} // {assumption}\n",
                arg.spelling
            );
        }
        Some(())
    }

    fn add_data_type(
        &mut self,
        arg: &Arg,
        found: &str,
        program: &interface::Program,
        assumption: &str,
    ) -> Option<()> {
        let mut ty = arg.ty()?;
        // The driver has written out some dimensions of an array, and a typedef may hide the rest.
        let (found, mut lengths) = found.split_at(found.find('[').unwrap_or(found.len()));
        let found = unqualified(found);
        let mut place = format!("(*(__global {found} *)0)");
        while let Type::Array(element, length) = ty {
            if let Some(rest) = lengths.strip_prefix(&format!("[{length}]")) {
                lengths = rest;
            } else {
                self.add(
                    &format!("sizeof({place}) == {}", ty.size(program)),
                    assumption,
                );
                place += "[0]";
            }
            ty = element;
        }
        let name = match ty {
            _ if !lengths.is_empty() => return None,
            // The bindings take memory of any type.
            Type::Void => return Some(()),
            Type::Record(index) => program.records[*index].spelling.as_deref()?,
            // An enum is compatible with the integer that holds it.
            Type::Enum(index) => program.enums[*index].repr.name(),
            // Drivers leave the word out.
            _ if found == "char" && arg.spelling.contains("signed char") => "char",
            // The spelling has what the bindings leave out, as in `global atomic_int *`.
            _ => unqualified(arg.spelling.split(['*', '(']).next()?),
        };
        if found != name {
            self.add(&same_type(&format!("&{place}"), name), assumption);
        }
        Some(())
    }

    /// The kernel that writes a word for each check, and then one to show that it ran.
    fn kernel(&self) -> String {
        let mut text = format!("__kernel void {KERNEL}(__global unsigned int *{KERNEL}_out) {{\n");
        for index in 0..self.assumptions.len() {
            let name = format!("{KERNEL}_{index}");
            text +=
                &format!("#ifdef {name}_applies\n{KERNEL}_out[{index}] = {name}() != 0;\n#endif\n");
        }
        text + &format!("{KERNEL}_out[{}] = 1;\n}}\n", self.assumptions.len())
    }
}

impl BuildSettings<'_> {
    /// `code` is known to build under `options`.
    pub(super) fn prove(
        &self,
        context: &Context,
        code: &str,
        guard: &str,
        options: &str,
    ) -> Verdict {
        let mut probe = Probe {
            text: format!("#line 1 \"{GUARD_FILE}\"\n"),
            assumptions: Vec::new(),
        };
        let mut signatures = Vec::new();
        for line in guard.lines().filter(|line| !line.starts_with("#line ")) {
            let assumption = line.split_once(" // ").map_or("", |it| it.1);
            let name = assumption
                .strip_prefix("the kernel `")
                .and_then(|it| it.split_once('`'));
            let mut kernels = self.entry.interface.kernels.iter();
            if let Some((condition, assumption)) = read_check(line) {
                probe.add(condition, assumption);
            } else if let Some(kernel) = name.and_then(|it| kernels.find(|k| k.name == it.0))
                // This form says that the kernel must be absent, in words that any compiler takes.
                && !line.starts_with("typedef ")
            {
                signatures.push((kernel, assumption));
            } else {
                probe.text.extend([line, "\n"]);
            }
        }
        let compared = self.compare_signatures(context, code, options, &signatures, &mut probe);
        if let Err(Verdict::Fails(wrong)) = compared {
            return Verdict::Fails(wrong);
        }
        // It is standard C, so it fails only if a member is missing or a type is another.
        let source = [code, &probe.text, &probe.kernel()].concat();
        let program = match compile(context, self.info, &source, options) {
            Ok(program) => program,
            Err(failure) => return Verdict::Fails(broken_assumptions(&probe.text, &failure.log)),
        };
        match self.run(context, &program, &probe) {
            Some(wrong) if !wrong.is_empty() => Verdict::Fails(wrong),
            Some(_) => compared.err().unwrap_or(Verdict::Holds),
            None => Verdict::Unknown("a kernel that measures it did not run".to_owned()),
        }
    }

    /// The assumptions that the device finds wrong.
    fn run(&self, context: &Context, program: &Program, probe: &Probe) -> Option<Vec<String>> {
        if probe.assumptions.is_empty() {
            return Some(Vec::new());
        }
        let kernel = create_kernel(program, self.info, KERNEL).ok()?;
        let mut words = vec![UNTOUCHED; probe.assumptions.len() + 1];
        // SAFETY: the kernel writes these words and no others.
        unsafe { probe::run(context, self.info.device.id(), &kernel, 1, &mut words) }.ok()?;
        let results = probe.assumptions.iter().zip(&words);
        let mut wrong = Vec::from_iter(results.filter(|it| *it.1 == 0).map(|it| it.0.clone()));
        wrong.dedup();
        (words.last() == Some(&1)).then_some(wrong)
    }

    /// Compares what can be compared at once, and leaves the rest to `probe`.
    fn compare_signatures(
        &self,
        context: &Context,
        code: &str,
        options: &str,
        signatures: &[(&interface::Kernel, &str)],
        probe: &mut Probe,
    ) -> Result<(), Verdict> {
        if signatures.is_empty() {
            return Ok(());
        }
        let unknown = || Verdict::Unknown("the driver does not describe arguments".to_owned());
        let options = format!("{options} {}", argument_info::OPTION);
        let program = compile(context, self.info, code, options.trim()).map_err(|_| unknown())?;
        let (mut wrong, mut result) = (Vec::new(), Ok(()));
        for &(wanted, assumption) in signatures {
            // Whether it may be missing is seen when the kernels are created.
            let Ok(kernel) = create_kernel(&program, self.info, &wanted.name) else {
                continue;
            };
            let mut agrees =
                kernel.num_args().map_err(|_| unknown())? as usize == wanted.args.len();
            for (index, arg) in (0..).zip(&wanted.args) {
                if !agrees {
                    break;
                }
                let found = DriverArg::of(&kernel, index, self.info).ok_or_else(unknown)?;
                agrees = found.agrees(arg);
                if agrees
                    && probe
                        .add_type(arg, found.base(), &self.entry.interface, assumption)
                        .is_none()
                {
                    result = Err(Verdict::Unknown(format!(
                        "`{}` has no type to compare",
                        arg.name
                    )));
                }
            }
            wrong.extend((!agrees).then(|| assumption.to_owned()));
        }
        wrong.dedup();
        if wrong.is_empty() {
            result
        } else {
            Err(Verdict::Fails(wrong))
        }
    }
}

/// The name of a type without the qualifiers before it.
fn unqualified(name: &str) -> &str {
    let qualifiers = ["global", "constant", "local", "const", "volatile"];
    match name.split_once(' ') {
        Some((word, rest)) if qualifiers.contains(&word.trim_start_matches('_')) => {
            unqualified(rest)
        }
        _ => name.trim_end(),
    }
}
