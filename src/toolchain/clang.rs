//! The installed clangs, and how one is asked to read a program.

use super::BuildCache;
use super::tools::{self, Tool};
use crate::interface::{Program, Version};
use crate::sys::child::{End, Ended};
use crate::sys::{Env, Hash, parallel, sort_by};
use crate::{drivers::language::INTEL_EXTENSIONS, error::Result};
use std::{process::Command, sync::OnceLock};

/// The options of the OpenCL specification that change what clang does. Others are for drivers
/// alone, and `-g` would put names and paths in the output.
const OPTIONS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-single-precision-constant",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-w",
    "-Werror",
];

/// A program that any working toolchain compiles.
pub(super) const PROBE: &str = "kernel void probe(global uint *x) { x[get_global_id(0)] = 1; }\n";

/// The clangs of this machine. None is run until its version is needed.
pub(super) struct Clangs {
    pub(super) tools: Vec<Tool>,
    newest_first: OnceLock<Vec<Clang>>,
}

#[derive(Clone)]
pub(super) struct Clang {
    pub(super) tool: Tool,
    pub(super) version: Version,
}

impl Clangs {
    pub(super) fn find(env: &Env) -> Result<Self> {
        Ok(Self {
            tools: tools::CLANG.find(env, &[])?,
            newest_first: OnceLock::new(),
        })
    }

    /// Changes when any of them is installed, replaced or removed.
    pub(super) fn identity(&self) -> Hash {
        Hash::of(self.tools.iter().map(|tool| tool.identity.to_string()))
    }

    /// Those that can be run.
    pub(super) fn newest_first(&self, cache: &BuildCache) -> &[Clang] {
        self.newest_first.get_or_init(|| {
            let clangs = parallel(&self.tools, |tool| {
                let (tool, version) = (tool.clone(), tool.version(cache)?);
                Some(Clang { tool, version })
            });
            let mut clangs: Vec<_> = clangs.into_iter().flatten().collect();
            sort_by(&mut clangs, |a, b| b.version.cmp(&a.version));
            clangs
        })
    }
}

impl Clang {
    /// A command that reads `text` from standard input. The caller adds what to make of it.
    pub(super) fn command(&self, target: &str, program: &Program, text: &str) -> Command {
        let mut command = self.tool.command();
        command.args(arguments(target, program, text));
        command.args(["-fno-color-diagnostics", "-"]);
        command
    }

    /// Names the code that the preprocessor leaves of `text`, unless it meets an error.
    pub(super) fn preprocess(&self, program: &Program, text: &str) -> Result<Option<Hash>> {
        let mut command = self.command("spir64", program, "");
        let ended = self.tool.run(command.args(["-E", "-P"]), text.as_bytes())?;
        let output = String::from_utf8_lossy(&ended.stdout);
        // Enabling an extension permits code, but changes none.
        let is_code =
            |line: &&str| !line.is_empty() && !line.starts_with("#pragma OPENCL EXTENSION");
        let code: Vec<_> = output.lines().map(str::trim).filter(is_code).collect();
        Ok(ended.succeeded().then(|| Hash::of([code.join("\n")])))
    }
}

/// The arguments under which clang reads a program's `text`, up to the file's name.
pub(super) fn arguments(target: &str, program: &Program, text: &str) -> Vec<String> {
    // It knows few of the extensions that a pragma may name.
    let mut arguments = vec!["-target", target, "-Wno-ignored-pragmas"];
    // Before version 13 the built-in functions are declared only on request.
    arguments.extend(["-Xclang", "-finclude-default-header"]);
    if calls_intel(text) {
        arguments.push("-cl-no-stdinc");
        // The header has the forms for images only under this name of a later version.
        let images = (program.language.major < 2).then_some("__opencl_c_images");
        for name in INTEL_EXTENSIONS.into_iter().chain(images) {
            arguments.extend(["-D", name]);
        }
    }
    let options = program.compiler_options();
    let is_understood = |it: &&str| OPTIONS.contains(it) || it.starts_with("-cl-std=");
    arguments.extend(options.iter().map(String::as_str).filter(is_understood));
    arguments.extend(["-x", "cl"]);
    arguments.into_iter().map(str::to_owned).collect()
}

/// Whether a text may call Intel's functions, which only clang's full, slow header declares.
pub(super) fn calls_intel(text: &str) -> bool {
    text.contains("intel_sub_group_") || text.contains("intel_convert_")
}

/// One of clang's messages about a place in the source, with its excerpt and notes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    /// The message as clang gave it.
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

/// Splits clang's standard error into its messages.
pub(crate) fn findings(stderr: &str) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    for line in stderr.lines().filter(|line| !line.ends_with(" generated.")) {
        let has_label = |label| {
            // A crash is reported under the program's name, such as `clang-22`.
            let place = line.split_once(label).map_or("", |(place, _)| place);
            place
                .rsplit_once(':')
                .is_some_and(|it| it.1.parse::<u32>().is_ok())
        };
        let is_error = has_label(": error: ") || has_label(": fatal error: ");
        if is_error || has_label(": warning: ") {
            let text = line.to_owned();
            findings.push(Finding { text, is_error });
        } else if let Some(last) = findings.last_mut() {
            last.text.extend(["\n", line]);
        }
    }
    findings
}

/// Whether clang failed by the source's fault, and not by its own.
pub(super) fn rejected_source(ended: &Ended) -> bool {
    ended.end == End::Exited(1) && findings(&ended.stderr).iter().any(|found| found.is_error)
}
