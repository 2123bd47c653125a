//! The installed clangs, and how one is asked to read a program.

use super::BuildCache;
use super::tools::{self, Tool};
use crate::interface::{Program, Version};
use crate::sys::child::{End, Ended};
use crate::sys::{Env, Hash, Scratch, parallel, sort_by, text::after, threads};
use crate::{drivers::language::INTEL_EXTENSIONS, error::Result};
use std::{path::Path, process::Command, sync::OnceLock};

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

    /// For each text, names the code that the preprocessor leaves, unless it meets an error.
    pub(super) fn preprocess(
        &self,
        program: &Program,
        texts: &[String],
        folder: &Path,
    ) -> Result<Vec<Option<Hash>>> {
        let mut command = self.command(spir_target(program), program, "");
        // The output must show all that the code depends on. Only in Microsoft's mode are the macros in
        // a pragma expanded.
        command.args(["-Xclang", "-fms-extensions", "-D__builtin_LINE()=__LINE__"]);
        // No pragma can silence an error.
        let start = format!("#error {NEXT}\n{NEXT}\n");
        let ended = self.read_each(
            command.args(["-E", "-P", "-ferror-limit=0"]),
            &start,
            texts,
            folder,
        )?;
        let output = String::from_utf8_lossy(&ended.stdout);
        let (outputs, logs) = (sections(&output), sections(&ended.stderr));
        if outputs.len() != texts.len() || logs.len() != texts.len() {
            return Ok(texts.iter().map(|text| Some(Hash::of([text]))).collect());
        }
        // Enabling an extension permits code, but changes none.
        let is_code =
            |line: &&str| !line.is_empty() && !line.starts_with("#pragma OPENCL EXTENSION");
        let mut hashes = Vec::new();
        for (index, output) in outputs.iter().enumerate() {
            hashes.push(
                match outputs[..index]
                    .iter()
                    .position(|earlier| earlier == output)
                {
                    Some(same) => hashes[same],
                    None => {
                        Hash::of([
                            Vec::from_iter(output.lines().map(str::trim).filter(is_code))
                                .join("\n"),
                        ])
                    }
                },
            );
        }
        Ok(hashes
            .into_iter()
            .zip(logs)
            .map(|(hash, log)| (!has_error(log)).then_some(hash))
            .collect())
    }

    /// Tells which of the texts clang surely has nothing to say about. None may set diagnostics' levels
    /// with a pragma, since those would hold for the later ones too.
    pub(super) fn find_clean(
        &self,
        program: &Program,
        texts: &[String],
        folder: &Path,
    ) -> Result<Vec<bool>> {
        let mut command = self.command(spir_target(program), program, "");
        let start = format!("#pragma message \"{NEXT}\"\n");
        let ended = self.read_each(command.arg("-fsyntax-only"), &start, texts, folder)?;
        let mut logs = sections(&ended.stderr);
        // After an error it leaves some checks out.
        logs.truncate(
            logs.iter()
                .position(|log| has_error(log))
                .unwrap_or(usize::MAX),
        );
        let is_whole = matches!(ended.end, End::Exited(0 | 1));
        Ok((0..texts.len())
            .map(|index| is_whole && logs.get(index) == Some(&""))
            .collect())
    }

    /// Has one process read all the texts, each after the lines `start`. On a usual program, starting
    /// clang takes longer than reading. Code cannot be made so: the modules would share their types.
    fn read_each(
        &self,
        command: &mut Command,
        start: &str,
        texts: &[String],
        folder: &Path,
    ) -> Result<Ended> {
        let scratch = Scratch::new(folder)?;
        for (index, text) in texts.iter().enumerate() {
            let name = format!("{index}.cl");
            scratch.write(&name, [start, text].concat().as_bytes())?;
            // The driver would start a process for each of its own inputs.
            command.args(["-Xclang", &name]);
        }
        command.arg("-fno-caret-diagnostics");
        self.tool.run(command.current_dir(scratch.path()), b"")
    }
}

/// What is printed before each of several texts' output.
const NEXT: &str = "clforge_next_text";

/// What follows each line that has [`NEXT`], up to the next such line.
fn sections(output: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = after(output.as_bytes(), NEXT.as_bytes());
    while let Some(bytes) = rest {
        rest = after(bytes, NEXT.as_bytes());
        let part = &output[output.len() - bytes.len()..output.len() - rest.map_or(0, <[u8]>::len)];
        let start = part.find('\n').map_or(0, |at| at + 1);
        let end = rest.and(part.rfind('\n')).map_or(part.len(), |at| at + 1);
        parts.push(&part[start..end]);
    }
    parts
}

fn has_error(log: &str) -> bool {
    findings(log).iter().any(|found| found.is_error)
}

/// How many texts of about this length one process should get: enough to keep every core busy, and no
/// more than a few megabytes.
pub(super) fn batch_size(count: usize, length: usize) -> usize {
    count
        .div_ceil(threads::width())
        .min((4 << 20) / (length + 1))
        .clamp(1, 64)
}

/// The target on which clang lays a program's types out as its bindings do.
pub(super) fn spir_target(program: &Program) -> &'static str {
    if program.is_32_bit { "spir" } else { "spir64" }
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
    ended.end == End::Exited(1) && has_error(&ended.stderr)
}
