//! Whether the devices that many people have are served by a program's SPIR-V.

use crate::drivers::language::{COMMON_DEVICES, CommonDevice};
use crate::pack::{Artifact, Entry, Kind, Pack};
use crate::sys::text::quoted;

/// A warning for each kind of device that could run some program, but is offered no module of it.
pub(super) fn warnings(pack: &Pack) -> Vec<String> {
    let mut warnings = Vec::new();
    for device in &COMMON_DEVICES {
        let mut names = Vec::new();
        for entry in &pack.programs {
            if entry.has(Kind::Spirv) && can_run(device, entry) && !is_served(device, entry) {
                names.push(&entry.interface.name);
            }
        }
        if !names.is_empty() {
            warnings.push(format!(
                "no SPIR-V module of {} is for {}, under whose macros the code does not compile \
                 or does not match its bindings; `clforge inspect` shows what each module is for",
                quoted(&names),
                device.name
            ));
        }
    }
    warnings
}

fn can_run(device: &CommonDevice, entry: &Entry) -> bool {
    let needs = &entry.interface.requirements;
    let has = |name: &str| device.value(name).is_some();
    (!needs.fp64 || has("cl_khr_fp64"))
        && (!needs.fp16 || has("cl_khr_fp16"))
        && needs.extensions.iter().all(|name| has(name))
}

fn is_served(device: &CommonDevice, entry: &Entry) -> bool {
    let fits = |artifact: &Artifact| {
        let all = &artifact.assumptions;
        // Those with one name are alternatives.
        all.iter().all(|one| {
            // The language fixes the one, and compilers differ on whether it has the others.
            let is_open = one.name == "__OPENCL_C_VERSION__"
                || (one.name.starts_with("__opencl_c_") && entry.interface.language.major < 3);
            let value = device.value(&one.name);
            is_open
                || all
                    .iter()
                    .any(|it| it.name == one.name && it.value.as_deref() == value)
        })
    };
    entry
        .artifacts
        .iter()
        .any(|it| it.kind() == Kind::Spirv && fits(it))
}
