//! The fake driver. The top of `fake_driver.c` lists the variables that steer it.

use crate::support::{Run, repo, write};
use std::path::{Path, PathBuf};
use std::{fs, process::Command, sync::OnceLock};

/// The driver's library, which is compiled once in each process of the tests.
pub fn library() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fake-driver");
        let library = folder.join("libfake.so");
        // Other processes of the tests may be using the two files, so each is replaced whole.
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let made = |name| scratch.path().join(name);
        write(made("fake.icd"), format!("{}\n", library.display()));
        let mut cc = Command::new("cc");
        cc.args([
            "-shared",
            "-fPIC",
            "-fvisibility=hidden",
            "-Wall",
            "-Wextra",
            "-Werror",
        ]);
        let source = repo().join("tests/it/verify/fake_driver.c");
        cc.arg(source).arg("-o").arg(made("libfake.so")).ok();
        fs::create_dir_all(&folder).unwrap();
        for name in ["libfake.so", "fake.icd"] {
            fs::rename(made(name), folder.join(name)).unwrap();
        }
        library
    })
}

/// A `FAKE_COMPILER` with which the driver runs kernels on the host. It has the limits that
/// `fake_driver.c` gives.
pub fn host_compiler() -> String {
    let (builtins, driver) = (repo().join("tests/it/verify/fake_builtins.h"), library());
    format!(
        "clang-15 -shared -fPIC -Wl,-z,defs -o \"$FAKE_OUTPUT\" {driver:?} -include {builtins:?} $FAKE_OPTIONS -x cl -"
    )
}

pub trait OnFake {
    /// Makes the fake driver the only one, turns the cache off, and then sets these variables.
    fn on_fake(&mut self, variables: &[(&str, &str)]) -> &mut Self;
}

impl OnFake for Command {
    fn on_fake(&mut self, variables: &[(&str, &str)]) -> &mut Self {
        self.env("OCL_ICD_VENDORS", library().with_file_name(""))
            .env("CLFORGE_CACHE_DIR", "none")
            .env_remove("CLFORGE_DEVICE")
            .envs(variables.iter().copied())
    }
}
