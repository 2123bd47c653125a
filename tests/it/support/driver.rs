//! The real drivers that the tests run on, one to a process.

use super::{Run, assert_has, clforge, tool};
use clforge::Kind;
use std::{env, ffi::OsString, fmt::Debug, process::Command};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// The distribution's PoCL.
    Pocl,
    /// PoCL 7 from conda-forge, for ignored tests only.
    Pocl7,
    /// Intel's CPU runtime, which takes SPIR-V.
    Intel,
    /// Mesa's rusticl on llvmpipe, which has no fp64.
    Rusticl,
    Oclgrind,
}

impl Driver {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The kind of portable module that it takes. PoCL went from SPIR to SPIR-V.
    pub fn portable(self) -> Kind {
        let report = clforge().arg("doctor").on(self).run().stdout;
        if report.contains("SPIR-V_1.") {
            Kind::Spirv
        } else {
            Kind::Spir
        }
    }

    /// The variables that make this the only driver.
    pub fn variables(self) -> Vec<(&'static str, OsString)> {
        let vendors = tool(&format!("vendors/{}/", self.name()));
        let mut variables = vec![("OCL_ICD_VENDORS", vendors.into())];
        match self {
            Self::Rusticl => {
                variables.extend([("LP_CL", "1".into()), ("RUSTICL_ENABLE", "llvmpipe".into())]);
            }
            Self::Pocl7 => {
                // It runs its own linker, which must not hide the system's tools.
                let path = env::var_os("PATH").unwrap();
                let folders = env::split_paths(&path).chain([tool("pocl7/bin")]);
                variables.push(("PATH", env::join_paths(folders).unwrap()));
            }
            Self::Pocl | Self::Intel | Self::Oclgrind => {}
        }
        variables
    }
}

/// Runs `body` once for each driver, in a copy of this test that sees that driver alone.
///
/// A loader reads its variables once, so each driver needs a process. Call this once, directly in
/// the test function, with a closure.
pub fn on_drivers(drivers: &[Driver], body: impl Fn(Driver)) {
    let start = |driver| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.on(driver);
        child
    };
    in_copies(drivers, start, body);
}

/// As [`on_drivers`], for any cases. `start` gives the command that runs this executable for one.
pub fn in_copies<T: Copy + Debug>(cases: &[T], start: impl Fn(T) -> Command, body: impl Fn(T)) {
    const CHOSEN: &str = "CLFORGE_TEST_CASE";
    if let Ok(name) = env::var(CHOSEN) {
        return body(*cases.iter().find(|it| format!("{it:?}") == name).unwrap());
    }
    let (_, test) = std::any::type_name_of_val(&body).split_once("::").unwrap();
    let test = test.strip_suffix("::{{closure}}").unwrap();
    for &case in cases {
        println!("on {case:?}");
        let mut child = start(case);
        child.args([test, "--exact", "--include-ignored", "--nocapture"]);
        let ran = child.env(CHOSEN, format!("{case:?}")).ok();
        assert_has(&ran.stdout, &["1 passed"]);
        print!("{}", ran.text());
    }
}
