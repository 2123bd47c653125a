//! Tests the assumptions of a guard that a compiler has refused, without what it may have refused.
//!
//! Each check becomes a function that returns its condition, and a kernel reports those. Signatures
//! are compared with what the driver says of each argument. Where that is a typedef's name, one
//! more check holds the name to the type.

use super::BuildSettings;
use super::build::{compile, create_kernel};
use crate::interface::{self, Arg, ArgKind, Space, Type, read_check, same_type};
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

/// A program's checks, as code that runs.
#[derive(Default)]
struct Probe {
    text: String,
    assumptions: Vec<String>,
}

impl Probe {
    fn add(&mut self, condition: &str, assumption: &str) {
        let name = format!("{KERNEL}_{}", self.assumptions.len());
        self.text +=
            &format!("int {name}(void) {{ return {condition}; }}\n#define {name}_applies\n");
        self.assumptions.push(assumption.to_owned());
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
        let (mut probe, mut signatures) = (Probe::default(), Vec::new());
        for line in guard.lines() {
            let assumption = line.split_once(" // ").map_or("", |it| it.1);
            let name = assumption
                .strip_prefix("the kernel `")
                .and_then(|it| it.split_once('`'));
            let mut kernels = self.entry.interface.kernels.iter();
            if let Some((condition, assumption)) = read_check(line) {
                probe.add(condition, assumption);
            } else if let Some(kernel) = name.and_then(|it| kernels.find(|k| k.name == it.0)) {
                signatures.push((kernel, assumption));
            } else {
                probe.text.extend([line, "\n"]);
            }
        }
        let unknown = self.compare_signatures(context, code, options, &signatures, &mut probe);
        if let Err(Verdict::Fails(wrong)) = unknown {
            return Verdict::Fails(wrong);
        }
        if probe.assumptions.is_empty() {
            return unknown.err().unwrap_or(Verdict::Holds);
        }
        // It is standard C, so it fails only if a member is missing or a type is another.
        let source = [code, &probe.text, &probe.kernel()].concat();
        let Ok(program) = compile(context, self.info, &source, options) else {
            return Verdict::Fails(Vec::new());
        };
        match self.run(context, &program, &probe) {
            None => Verdict::Unknown("a kernel that measures it did not run".to_owned()),
            Some(wrong) if wrong.is_empty() => unknown.err().unwrap_or(Verdict::Holds),
            Some(wrong) => Verdict::Fails(wrong),
        }
    }

    /// The assumptions that the device finds wrong.
    fn run(&self, context: &Context, program: &Program, probe: &Probe) -> Option<Vec<String>> {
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
                agrees = found.agrees(arg) && is_as_writable(arg, &found);
                match self.type_name(arg) {
                    Some(name) if name == found.base() => {}
                    Some(name) if arg.ty().is_some() => probe.add(
                        &same_type(&format!("(__global {} *)0", found.base()), &name),
                        assumption,
                    ),
                    _ => {
                        result = Err(Verdict::Unknown(format!(
                            "`{}` has no type to compare",
                            arg.name
                        )))
                    }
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

    /// What the source calls an argument's type, or the type that it points to.
    fn type_name(&self, arg: &Arg) -> Option<String> {
        let program = &self.entry.interface;
        Some(match (&arg.kind, arg.ty()) {
            (ArgKind::Image(shape, _), _) => shape.name().to_owned(),
            (ArgKind::Sampler, _) => "sampler_t".to_owned(),
            (_, Some(Type::Record(index))) => program.records[*index].spelling.clone()?,
            // An enum is compatible with the integer that holds it.
            (_, Some(Type::Enum(index))) => program.enums[*index].repr.name().to_owned(),
            (ArgKind::Raw(_), _) | (_, Some(Type::Array(..))) => return None,
            // The spelling has what the bindings leave out, as in `global atomic_int *`.
            _ => {
                let mut words = arg.spelling.trim_end_matches(['*', ' ']).split(' ');
                let is_qualifier = |word: &&str| {
                    ["global", "constant", "local", "const", "volatile"].contains(word)
                };
                Vec::from_iter(words.by_ref().filter(|word| !is_qualifier(word))).join(" ")
            }
        })
    }
}

/// Whether the kernel writes no memory that the bindings take to be only read.
fn is_as_writable(arg: &Arg, found: &DriverArg) -> bool {
    match arg.kind {
        ArgKind::Pointer {
            space, is_const, ..
        } => !is_const || found.is_const || space == Space::Constant,
        _ => true,
    }
}
