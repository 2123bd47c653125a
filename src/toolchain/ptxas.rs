//! NVIDIA machine code, assembled from PTX.

use super::CompileContext;
use super::tools::{Tool, ToolSearch};
use crate::drivers::gpus::{CUDA_DRIVERS, PTXAS_OPTIONS};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Blob, Fit, Target};
use crate::{interface::Version, sys::Scratch};
use std::process::Command;

pub(super) const PTXAS: ToolSearch = ToolSearch {
    name: "ptxas",
    variable: "CLFORGE_PTXAS",
    folders: &[
        "$CUDA_PATH/bin",
        "$CUDA_HOME/bin",
        "/usr/local/cuda*/bin",
        "/opt/cuda/bin",
    ],
};

/// The file that [`command`] makes.
pub(super) const CUBIN: &str = "program.cubin";

/// The words after a directive at the top of some PTX, such as `.target`.
pub(super) fn directive<'a>(ptx: &'a str, name: &str) -> Option<&'a str> {
    Some(ptx.lines().find_map(|line| line.strip_prefix(name))?.trim())
}

/// The architecture that some PTX is for, such as `sm_90` or `sm_90a`.
pub(super) fn target(ptx: &str) -> Option<&str> {
    let mut targets = directive(ptx, ".target")?.split([',', ' ', '\t']);
    targets.find(|target| target.starts_with("sm_"))
}

/// Puts `ptx` in `scratch`, and gives the command that assembles it there under a build's `options`.
pub(super) fn command(
    ptxas: &Tool,
    ptx: &str,
    options: &str,
    scratch: &Scratch,
) -> Result<Command> {
    scratch.write("program.ptx", ptx.as_bytes())?;
    let mut command = ptxas.command();
    command.arg(format!("-arch={}", target(ptx).unwrap_or_default()));
    for option in options.split_whitespace() {
        let translate =
            |(from, to): &(&str, &str)| Some(format!("{to}{}", option.strip_prefix(from)?));
        command.args(PTXAS_OPTIONS.iter().find_map(translate));
    }
    command.args(["program.ptx", "-o", CUBIN]);
    command.current_dir(scratch.path());
    Ok(command)
}

/// The devices for what `ptxas` makes of some PTX that the compiler of `driver` wrote, and CUDA's version.
pub(super) fn fit(
    ptxas: &Tool,
    ptx: &str,
    driver: u32,
    context: &CompileContext,
) -> Result<(Fit, Version)> {
    let target = target(ptx).unwrap_or_default();
    let digits = target.trim_matches(|c: char| !c.is_ascii_digit());
    let (Ok(architecture), Some(cuda)) = (digits.parse(), ptxas.version(&context.cache)) else {
        let path = ptxas.path.display();
        let message = format!("`{path}` gives no version, or `{target}` is no architecture");
        return Err(Error::new(ErrorKind::Compile, message));
    };
    // How a driver calls an OpenCL kernel is undocumented, so older ones are not trusted.
    let mut min_driver = driver;
    for (major, floor) in CUDA_DRIVERS {
        if major <= cuda.major {
            min_driver = min_driver.max(floor);
        }
    }
    Ok((
        Fit::Nvidia {
            architecture,
            min_driver,
        },
        cuda,
    ))
}

/// The machine code for a driver's binary, if that is PTX. It loads hundreds of times faster on a
/// machine that is new to it.
pub(crate) fn assemble_drivers_ptx(
    binary: &Artifact,
    context: &CompileContext,
) -> Result<Option<Artifact>> {
    let Target::Binary {
        fit: Fit::Exact { identity },
        options,
    } = &binary.target
    else {
        return Ok(None);
    };
    let text = String::from_utf8(binary.bytes()?).unwrap_or_default();
    // The driver counts a final NUL, which `ptxas` refuses.
    let ptx = text.trim_end_matches('\0');
    let (Some(_), Some(driver)) = (target(ptx), Version::find(&identity.driver_version)) else {
        return Ok(None);
    };
    let assemble = |ptxas: &Tool| {
        let (fit, cuda) = fit(ptxas, ptx, driver.major, context)?;
        let scratch = Scratch::new(&context.folder)?;
        let ended = ptxas.run(&mut command(ptxas, ptx, options, &scratch)?, b"")?;
        if !ended.succeeded() {
            return Err(ptxas.failure(&ended));
        }
        let options = options.clone();
        Ok(Artifact {
            target: Target::Binary { fit, options },
            producer: format!("ptxas {cuda} on the driver's PTX"),
            blob: Blob::new(scratch.read(CUBIN)?),
            unpacked_len: None,
            ..binary.clone()
        })
    };
    let help = "install the CUDA toolkit, or name its `ptxas` in `CLFORGE_PTXAS`";
    let mut failure = PTXAS.missing(context.env).help(help);
    // An old toolkit refuses the PTX of a new driver, and machines often have several.
    for ptxas in PTXAS.find(context.env, &[])? {
        match assemble(&ptxas) {
            Ok(artifact) => return Ok(Some(artifact.compressed())),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::{pack::Identity, sys::Env};
    use std::{fs, os::unix::fs::PermissionsExt, path::Path};

    const PTX: &str = ".version 8.7\n.target sm_90, texmode_independent\n.address_size 64\n";

    fn from_driver(bytes: &str) -> Artifact {
        let identity = Identity {
            driver_version: "535.183.01".to_owned(),
            ..Identity::default()
        };
        Artifact {
            target: Target::Binary {
                fit: Fit::Exact { identity },
                options: "-cl-mad-enable -cl-nv-maxrregcount=48".to_owned(),
            },
            ..Artifact::source(format!("{bytes}\0"))
        }
    }

    /// A `ptxas` whose output is its arguments and its input.
    fn install(folder: &Path, release: &str, status: u32) {
        let script = format!(
            "#!/bin/sh\n\
             [ \"$1\" = --version ] && echo 'Cuda compilation tools, release {release}' && exit\n\
             {{ echo \"$@\"; /bin/cat program.ptx; }} > program.cubin\n\
             echo 'ptxas fatal: Unsupported .version' >&2; exit {status}\n"
        );
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("ptxas"), script).unwrap();
        fs::set_permissions(folder.join("ptxas"), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn assemble(variables: &[(&str, &Path)], folder: &Path) -> Result<Artifact> {
        let env = Env::of(variables.iter().copied());
        let context = CompileContext::new(&env, None, folder.to_owned());
        assemble_drivers_ptx(&from_driver(PTX), &context).map(Option::unwrap)
    }

    #[test]
    fn ptx_is_assembled_by_the_first_ptxas_that_takes_it() {
        let root = tempfile::tempdir().unwrap();
        let (old, new) = (root.path().join("old"), root.path().join("cuda"));
        install(&old, "11.2", 1);
        install(&new.join("bin"), "13.0", 0);

        let cubin = assemble(&[("PATH", &old), ("CUDA_HOME", &new)], root.path()).unwrap();
        let arguments = "-arch=sm_90 --maxrregcount=48 program.ptx -o program.cubin";
        assert_eq!(
            cubin.bytes().unwrap(),
            format!("{arguments}\n{PTX}").as_bytes()
        );
        let Target::Binary { fit, options } = cubin.target else {
            panic!("not a binary");
        };
        let (architecture, min_driver) = (90, 580);
        assert_eq!(
            fit,
            Fit::Nvidia {
                architecture,
                min_driver
            }
        );
        assert_eq!(options, "-cl-mad-enable -cl-nv-maxrregcount=48");

        let refused = assemble(&[("CLFORGE_PTXAS", &old.join("ptxas"))], root.path());
        assert!(
            refused
                .unwrap_err()
                .message()
                .contains("Unsupported .version")
        );
        let missing = assemble(&[("CLFORGE_PTXAS", Path::new("none"))], root.path());
        assert!(
            missing
                .unwrap_err()
                .remedy()
                .unwrap()
                .contains("CUDA toolkit")
        );
    }

    #[test]
    fn other_binaries_are_not_taken_for_ptx() {
        let env = Env::current();
        let context = CompileContext::new(&env, None, std::env::temp_dir());
        assert!(
            assemble_drivers_ptx(&from_driver("\x7fELF"), &context)
                .unwrap()
                .is_none()
        );
    }
}
