//! NVIDIA machine code, assembled from the PTX that NVIDIA's driver gives as its binary.

use super::CompileContext;
use super::tools::{Tool, ToolSearch};
use crate::drivers::gpus::{CUDA_DRIVERS, PTXAS_OPTIONS};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Blob, Fit, Target};
use crate::{interface::Version, sys::Scratch};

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

/// A driver's binary that is PTX text.
pub(crate) struct Ptx<'a> {
    artifact: &'a Artifact,
    text: &'a str,
    /// Such as `sm_90` or `sm_90a`.
    target: &'a str,
    driver: u32,
    options: &'a str,
}

impl<'a> Ptx<'a> {
    pub(crate) fn of(artifact: &'a Artifact) -> Option<Self> {
        let Target::Binary {
            fit: Fit::Exact { identity },
            options,
        } = &artifact.target
        else {
            return None;
        };
        // The driver counts a final NUL, which `ptxas` refuses.
        let text = artifact.blob.text().ok()?.trim_end_matches('\0');
        let targets = text.lines().find_map(|line| line.strip_prefix(".target"))?;
        let mut targets = targets.split([',', ' ', '\t']);
        Some(Self {
            artifact,
            text,
            target: targets.find(|target| target.starts_with("sm_"))?,
            driver: Version::find(&identity.driver_version)?.major,
            options,
        })
    }

    /// The machine code. It loads hundreds of times faster than PTX on a machine that is new to it.
    pub(crate) fn assemble(&self, context: &CompileContext) -> Result<Artifact> {
        let help = "install the CUDA toolkit, or name its `ptxas` in `CLFORGE_PTXAS`";
        let mut failure = PTXAS.missing(context.env).help(help);
        // An old toolkit refuses the PTX of a new driver, and machines often have several.
        for ptxas in PTXAS.find(context.env, &[])? {
            match self.assemble_with(&ptxas, context) {
                Ok(artifact) => return Ok(artifact),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn assemble_with(&self, ptxas: &Tool, context: &CompileContext) -> Result<Artifact> {
        let digits = self.target.trim_matches(|c: char| !c.is_ascii_digit());
        let (Ok(architecture), Some(cuda)) = (digits.parse(), ptxas.version(&context.cache)) else {
            let (path, target) = (ptxas.path.display(), self.target);
            let message = format!("`{path}` gives no version, or `{target}` is no architecture");
            return Err(Error::new(ErrorKind::Compile, message));
        };
        let scratch = Scratch::new(&context.folder)?;
        scratch.write("program.ptx", self.text.as_bytes())?;
        let mut options = vec![format!("-arch={}", self.target)];
        for option in self.options.split_whitespace() {
            let translate =
                |(from, to): &(&str, &str)| Some(format!("{to}{}", option.strip_prefix(from)?));
            options.extend(PTXAS_OPTIONS.iter().find_map(translate));
        }
        let mut args: Vec<_> = options.iter().map(String::as_str).collect();
        args.extend(["program.ptx", "-o", "program.cubin"]);
        ptxas.run_in(&scratch, &args)?;

        // How a driver calls an OpenCL kernel is undocumented, so older ones are not trusted.
        let floors = CUDA_DRIVERS
            .iter()
            .filter(|(major, _)| *major <= cuda.major);
        let min_driver = floors
            .map(|(_, driver)| *driver)
            .fold(self.driver, u32::max);
        Ok(Artifact {
            target: Target::Binary {
                fit: Fit::Nvidia {
                    architecture,
                    min_driver,
                },
                options: self.options.to_owned(),
            },
            producer: format!("ptxas {cuda} on the driver's PTX"),
            blob: Blob::new(scratch.read("program.cubin")?),
            ..self.artifact.clone()
        })
    }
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
        Ptx::of(&from_driver(PTX)).unwrap().assemble(&context)
    }

    #[test]
    fn ptx_is_assembled_by_the_first_ptxas_that_takes_it() {
        let root = tempfile::tempdir().unwrap();
        let (old, new) = (root.path().join("old"), root.path().join("cuda"));
        install(&old, "11.2", 1);
        install(&new.join("bin"), "13.0", 0);

        let cubin = assemble(&[("PATH", &old), ("CUDA_HOME", &new)], root.path()).unwrap();
        let arguments = "-arch=sm_90 --maxrregcount=48 program.ptx -o program.cubin";
        assert_eq!(cubin.blob.text().unwrap(), format!("{arguments}\n{PTX}"));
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
        assert!(Ptx::of(&from_driver("\x7fELF")).is_none());
    }
}
