//! Variables that hide devices, or make a driver advertise what it lacks.

use crate::drivers::{DRIVERS, LOADER_VARIABLES};
use crate::sys::Env;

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
