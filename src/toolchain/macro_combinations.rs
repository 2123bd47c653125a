//! The combinations of device macros that SPIR-V and SPIR are compiled under.
//!
//! An offline module freezes those macros, so a program gets one module for each way that its
//! preprocessed text can come out, and each module records the combinations that give its text.
//!
//! Take `#if defined(cl_khr_fp16) && defined(cl_khr_fp64)`. Its two macros have four combinations
//! (called states below), and those give two texts. One module assumes that both are defined. The
//! other is for the three remaining states, which [`MacroSpace::cover`] joins into two lists of
//! assumptions: "no fp64" and "fp64 but no fp16".
//!
//! A program that does not compile under the profile may be for certain devices alone. It is tried
//! again with each of its [`alternatives`] held fixed.

use super::input;
use crate::drivers::{language::COMMON_DEVICES, language::is_unknown_to_clang, names_compiler};
use crate::error::Result;
use crate::front::{Setting, lacking, other_setting, profile_value};
use crate::interface::Program;
use crate::pack::{Assumption, Entry};
use crate::sys::{sort_by, text::words};

pub(super) const FP64: &str = "cl_khr_fp64";
/// OpenCL C 3.0's name for the same thing. A device has both or neither.
const FP64_FEATURE: &str = "__opencl_c_fp64";
const FP16: &str = "cl_khr_fp16";
/// The macros that come with it.
const HALF_MACROS: &str = "HALF_DIG HALF_MANT_DIG HALF_MAX_10_EXP HALF_MAX_EXP HALF_MIN_10_EXP \
    HALF_MIN_EXP HALF_RADIX HALF_MAX HALF_MIN HALF_EPSILON";
const DEVICE_VERSION: &str = "__OPENCL_VERSION__";
const DEVICE_VERSIONS: [u64; 8] = [100, 110, 120, 200, 210, 220, 300, 310];
/// How the names start of the other macros that portable code tests, and that are 1 or undefined.
const SWITCHES: [&str; 3] = ["cl_", "__IMAGE_SUPPORT__", "FP_FAST_FMA"];

/// The most states that are tried, apart from those of common devices. Further macros keep the value
/// that the bindings were made under.
const MAX_STATES: usize = 96;
const MAX_ALTERNATIVES: usize = 12;

type Value = Option<String>;

/// A value, or none, for each device macro of a program.
#[derive(Clone, PartialEq)]
pub(super) struct MacroCombination(Vec<Setting>);

pub(super) struct MacroSpace {
    /// The values that are tried for each macro. The first is that of the bindings' profile.
    axes: Vec<(String, Vec<Value>)>,
    /// The states of common devices, which the limit must not leave out.
    common: Vec<MacroCombination>,
}

/// A set of states: for each macro of a [`MacroSpace`], the values that it may have.
type Region = Vec<Vec<Value>>;

/// The changes to the profile under which a program might compile. The last has all macros at once.
pub(super) fn alternatives(program: &Program) -> Vec<Vec<Setting>> {
    let (mut alternatives, mut lacking) = (Vec::new(), lacking(program));
    lacking.retain(|(name, _)| values(name, program)[0].is_none());
    for setting in lacking.iter().take(MAX_ALTERNATIVES) {
        alternatives.push(vec![setting.clone()]);
    }
    if program.device_macros.iter().any(|it| it == DEVICE_VERSION) {
        alternatives.push(vec![other_setting(DEVICE_VERSION)]);
    }
    // The code for clang may need a clang for another target.
    let mut anonymous = Vec::new();
    for name in program.device_macros.iter().filter(|it| names_compiler(it)) {
        anonymous.push((name.clone(), None));
    }
    alternatives.extend((!anonymous.is_empty()).then_some(anonymous));
    alternatives.extend((lacking.len() > 1).then_some(lacking));
    alternatives
}

/// The changes to the profile that give it further kernels, as far as clang can judge those.
pub(super) fn optional_kernels(program: &Program) -> Vec<Vec<Setting>> {
    let mut found = Vec::new();
    for condition in program
        .kernels
        .iter()
        .filter_map(|it| it.condition.as_ref())
    {
        let mut changes = lacking(program);
        changes.retain(|(name, _)| {
            words(condition).any(|word| word == name)
                && !condition.contains(&format!("!defined({name})"))
        });
        let is_known = changes.iter().all(|it| !is_unknown_to_clang(&it.0));
        if is_known
            && !changes.is_empty()
            && found.len() < MAX_ALTERNATIVES
            && !found.contains(&changes)
        {
            found.push(changes);
        }
    }
    found
}

impl MacroCombination {
    /// The state that the bindings were made under, apart from the macros that are `fixed`.
    pub(super) fn profile(program: &Program, fixed: &[Setting]) -> Self {
        let mut state = Vec::new();
        for (name, mut values) in MacroSpace::of(program, false, fixed).axes {
            state.push((name, values.swap_remove(0)));
        }
        Self(state)
    }

    pub(super) fn has_fp64(&self) -> bool {
        !self.0.contains(&(FP64.to_owned(), None))
    }

    /// The program's source, as a compiler in this state sees it.
    pub(super) fn text(&self, entry: &Entry) -> Result<String> {
        input::text(entry, &self.macros(&entry.interface))
    }

    /// The macros to define, or to undefine, for a compiler to be in this state.
    pub(super) fn macros<'a>(&'a self, program: &'a Program) -> Vec<(&'a str, Option<&'a str>)> {
        // Every driver defines this, and so code that only asks whether it is defined does not vary.
        // Clang does not.
        let mut macros = vec![(DEVICE_VERSION, Some("300"))];
        // Clang declares an extension's functions where its macro is defined.
        for name in &program.requirements.extensions {
            macros.extend(name.starts_with("cl_").then_some((&**name, Some("1"))));
        }
        for (name, value) in &self.0 {
            macros.push((name, value.as_deref()));
            if name == FP16 && value.is_none() {
                macros.extend(HALF_MACROS.split(' ').map(|name| (name, None)));
            }
        }
        if !self.has_fp64() {
            macros.push((FP64_FEATURE, None));
        }
        macros
    }
}

impl MacroSpace {
    /// `vary_fp64` adds that macro although the source does not name it.
    pub(super) fn of(program: &Program, vary_fp64: bool, fixed: &[Setting]) -> Self {
        let setting = |name: &str| fixed.iter().find(|it| it.0 == name);
        let mut names: Vec<_> = program.device_macros.iter().map(String::as_str).collect();
        names.retain(|name| !names_compiler(name) || setting(name).is_some());
        let has_fp64_feature = profile_value(FP64_FEATURE, program.language).is_some();
        if vary_fp64 || (has_fp64_feature && names.contains(&FP64_FEATURE)) {
            names.retain(|&name| name != FP64 && name != FP64_FEATURE);
            names.push(FP64);
        }
        // These two differ most often among real devices, so they get their share first.
        let rank = |name: &str| (name != FP64, name != DEVICE_VERSION);
        sort_by(&mut names, |a, b| rank(a).cmp(&rank(b)));
        let (mut axes, mut count) = (Vec::new(), 1);
        let mut common = vec![MacroCombination(Vec::new()); COMMON_DEVICES.len()];
        for name in names {
            let mut values = values(name, program);
            if let Some((_, value)) = setting(name) {
                // Of versions, more than one may do.
                values.retain(|other| name == DEVICE_VERSION && other != value);
                values.insert(0, value.clone());
            }
            for (state, device) in common.iter_mut().zip(&COMMON_DEVICES) {
                let own = values.iter().find(|it| it.as_deref() == device.value(name));
                state
                    .0
                    .push((name.to_owned(), own.unwrap_or(&values[0]).clone()));
            }
            if count * values.len() > MAX_STATES {
                values.truncate(1);
            }
            count *= values.len();
            axes.push((name.to_owned(), values));
        }
        Self { axes, common }
    }

    /// Every combination of values. The first is the profile.
    pub(super) fn states(&self) -> Vec<MacroCombination> {
        let mut states = vec![MacroCombination(Vec::new())];
        for (name, values) in &self.axes {
            for state in std::mem::take(&mut states) {
                for value in values {
                    let choice = [(name.clone(), value.clone())];
                    states.push(MacroCombination([&state.0[..], &choice].concat()));
                }
            }
        }
        for state in &self.common {
            if !states.contains(state) {
                states.push(state.clone());
            }
        }
        states
    }

    /// Lists of assumptions, such that exactly the devices in one of `states` meet one of them.
    pub(super) fn cover(&self, states: &[MacroCombination]) -> Vec<Vec<Assumption>> {
        let point =
            |state: &MacroCombination| state.0.iter().map(|(_, v)| vec![v.clone()]).collect();
        let mut regions: Vec<Region> = states.iter().map(point).collect();
        for axis in (0..self.axes.len()).rev() {
            regions = join_along(axis, regions);
        }
        regions.iter().map(|r| self.assumptions(r)).collect()
    }

    fn assumptions(&self, region: &Region) -> Vec<Assumption> {
        let mut assumptions = Vec::new();
        for ((name, tried), values) in self.axes.iter().zip(region) {
            let is_any_value = tried.len() > 1 && values.len() == tried.len();
            if !is_any_value && !names_compiler(name) {
                assumptions.extend(values.iter().map(|value| Assumption {
                    name: name.clone(),
                    value: value.clone(),
                }));
            }
        }
        assumptions
    }
}

/// Joins the regions that differ in one macro only.
fn join_along(axis: usize, regions: Vec<Region>) -> Vec<Region> {
    let mut joined = Vec::<Region>::new();
    for region in regions {
        let agrees = |other: &&mut Region| {
            other[..axis] == region[..axis] && other[axis + 1..] == region[axis + 1..]
        };
        match joined.iter_mut().find(agrees) {
            Some(other) => other[axis].extend_from_slice(&region[axis]),
            None => joined.push(region),
        }
    }
    joined
}

/// The values that a macro has on real devices, where a device can be asked for its value.
fn values(name: &str, program: &Program) -> Vec<Value> {
    let needs = &program.requirements;
    let is_needed = match name {
        FP64 => needs.fp64,
        FP16 => needs.fp16,
        "__IMAGE_SUPPORT__" => needs.images,
        _ => needs.extensions.iter().any(|needed| needed == name),
    };
    if is_needed {
        return vec![Some("1".to_owned())];
    }
    let language = program.language.number();
    let is_feature = name.starts_with("__opencl_c_") && language >= 300;
    let mut others = Vec::new();
    if name == DEVICE_VERSION {
        let versions = DEVICE_VERSIONS.iter().filter(|&&v| v >= language);
        others.extend(versions.map(|version| Some(version.to_string())));
    } else if is_feature || SWITCHES.iter().any(|start| name.starts_with(start)) {
        others.extend([Some("1".to_owned()), None]);
    }
    let profile = profile_value(name, program.language);
    others.retain(|value| *value != profile);
    [vec![profile], others].concat()
}
