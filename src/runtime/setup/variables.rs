//! Variables that hide devices, or make a driver advertise what it lacks.

use super::Family;
use crate::drivers::{DRIVERS, Driver, LOADER_VARIABLES};
use crate::sys::{Env, System};

/// A variable that is set, and that changes what OpenCL programs see.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: &'static str,
    /// Its value.
    pub value: String,
    /// What it does, as a clause that follows its name.
    pub effect: String,
    /// Whether it hides or disguises a driver's devices, rather than choosing among drivers.
    pub misleading: bool,
}

pub(super) fn set_in(env: &Env) -> Vec<Variable> {
    let misleading = DRIVERS.iter().flat_map(|driver| driver.misleading);
    // An empty list of visible devices hides them all, so an empty value counts here.
    let misleading = misleading.map(|row| (row, env.raw(row.0), true));
    let choosing = LOADER_VARIABLES
        .iter()
        .map(|row| (row, env.get(row.0), false));
    let set = misleading
        .chain(choosing)
        .filter_map(|(&(name, effect), value, misleading)| {
            Some(Variable {
                name,
                value: value?.to_string_lossy().into_owned(),
                effect: effect.to_owned(),
                misleading,
            })
        });
    set.collect()
}

/// `remedy`, after that of unsetting the variables which could make a healthy driver fail.
pub(crate) fn suspected(driver: &Driver, remedy: &str, env: &Env) -> String {
    let is_set = |name: &&str| env.raw(name).is_some();
    let others = driver
        .cache_variables
        .into_iter()
        .flatten()
        .chain(["OPENCL_LAYERS"]);
    let mut names = Vec::from_iter(driver.variables(env).into_iter().map(|it| it.0));
    names.extend(others.filter(is_set).map(str::to_owned));
    crate::sys::sort_distinct(&mut names);
    if names.is_empty() {
        return remedy.to_owned();
    }
    format!("try without {}; otherwise {remedy}", names.join(", "))
}

/// What to do instead, if this variable names drivers for another loader than the one in use.
pub(super) fn if_ignored(name: &str, family: Family, system: System) -> Option<&'static str> {
    match (name, family, system) {
        ("OCL_ICD_VENDORS" | "OPENCL_VENDOR_PATH", Family::Khronos, System::Windows) => {
            Some("unset it; on Windows, OCL_ICD_FILENAMES adds a driver's library")
        }
        ("OCL_ICD_FILENAMES", Family::OclIcd, _) | ("OPENCL_VENDOR_PATH", Family::Khronos, _) => {
            Some("set OCL_ICD_VENDORS to the same value as well")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn khronos_loader_reads_a_folder_of_registrations_except_on_windows() {
        let remedy = |system| if_ignored("OCL_ICD_VENDORS", Family::Khronos, system);
        assert_eq!(remedy(System::Linux), None);
        assert!(
            remedy(System::Windows)
                .unwrap()
                .contains("OCL_ICD_FILENAMES")
        );
    }
}
