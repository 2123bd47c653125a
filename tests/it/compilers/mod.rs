//! What a driver builds plainly must build through clforge, on other compilers than those at hand.

mod differential;
mod guard;
mod language;
mod vendors;

use crate::support::{Driver, Run, repo, tool};
use crate::verify::fake::OnFake;
use std::path::{Path, PathBuf};
use std::{env, process::Command};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Compiler {
    Installed(Driver),
    /// A function of the script `model` that stands before PoCL, so that kernels run.
    Filtered(&'static str),
    /// The rest compile for the fake driver, and run nothing.
    Apple,
    Ocloc,
    Amd,
    Nvidia,
    /// Rusticl of Debian sid, which runs kernels.
    NewMesa,
}

impl Compiler {
    const CLSPV: Self = Self::Filtered("clspv");
    const BARE: Self = Self::Filtered("bare");
    /// It refuses both the offsets and the prototypes of a guard.
    const STRICT: Self = Self::Filtered("strict");

    /// The command that runs this executable with no other compiler.
    fn start(self) -> Command {
        let (this, model) = (env::current_exe().unwrap(), folder().join("model"));
        let mut command = Command::new(&this);
        let compiler = match self {
            Self::Installed(driver) => {
                command.on(driver);
                return command;
            }
            Self::Filtered(name) => {
                let loader = built(
                    "filter",
                    &["-shared", "-fPIC", "-Wl,--no-as-needed", "-lOpenCL"],
                );
                command.on(Driver::Pocl).env("OPENCL_DYLIB_PATH", loader);
                command.env("SOURCE_FILTER", format!("{model:?} {name}"));
                return command;
            }
            Self::NewMesa => {
                let mut command = Command::new(model);
                command.arg("sid").arg(this).on(Driver::Rusticl);
                command.env("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/rusticl.icd");
                return command;
            }
            Self::Apple => format!("{model:?} apple"),
            Self::Ocloc => format!("{model:?} ocloc"),
            Self::Amd => format!("{} gfx1100 \"$FAKE_OPTIONS\"", amd_runtime()),
            Self::Nvidia => format!(
                "{:?} {:?} \"$FAKE_OPTIONS\"",
                built("nvidia", &["-ldl"]),
                tool("gpu/nvidia/root/cuda-compat/libnvidia-nvvm.so.4")
            ),
        };
        command.on_fake(&[("FAKE_COMPILER", &compiler)]);
        command
    }
}

/// The shell's words that start `amd.c` on AMD's real runtime.
pub fn amd_runtime() -> String {
    let (model, program) = (folder().join("model"), built("amd", &["-lOpenCL"]));
    format!("OCL_ICD_VENDORS=libamdocl64.so {model:?} sid {program:?}")
}

fn folder() -> PathBuf {
    repo().join("tests/it/compilers")
}

/// Compiles `NAME.c`. Other tests may be running an earlier result, so that is replaced whole.
fn built(name: &str, options: &[&str]) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (new, path) = (tempfile::tempdir_in(target).unwrap(), target.join(name));
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-o"])
        .arg(new.path().join(name));
    cc.arg(folder().join(name).with_extension("c"))
        .args(options)
        .ok();
    std::fs::rename(new.path().join(name), &path).unwrap();
    path
}
