//! The fake driver. The top of `fake_driver.c` lists the variables that steer it.

use crate::support::{Run, repo, write};
use std::path::{Path, PathBuf};
use std::{process::Command, sync::OnceLock};

/// The driver's library, which is compiled once for each run of the tests.
pub fn library() -> &'static Path {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fake-driver");
        let library = folder.join("libfake.so");
        write(folder.join("fake.icd"), format!("{}\n", library.display()));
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
        cc.arg(source).arg("-o").arg(&library).ok();
        library
    })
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
