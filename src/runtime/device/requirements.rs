//! What programs need that a device lacks. Each item completes "it needs ...".

use super::DeviceInfo;
use crate::drivers::language::{FEATURES_OF_2, REPLACED_EXTENSIONS};
use crate::interface::{Program, Requirements, Version};

impl DeviceInfo {
    /// What `program` asks for and the device does not list.
    ///
    /// Its compiler may take the source all the same: a pragma can enable an extension that
    /// nothing uses, and NVIDIA's builds OpenCL C 2.0 and `half` without listing them.
    pub(crate) fn unlisted_needs(&self, program: &Program) -> Vec<String> {
        let mut unmet = self.missing_features(&program.requirements);
        // The features that a 2.0 program uses are among its requirements.
        let lists = |version| self.languages.contains(&version);
        let as_later = program.language.major == 2 && lists(Version::new(3, 0));
        if !lists(program.language) && !as_later {
            let listed: Vec<_> = self.languages.iter().map(ToString::to_string).collect();
            let (wanted, listed) = (program.language, listed.join(", "));
            unmet.push(format!("OpenCL C {wanted} (the device lists {listed})"));
        }
        unmet
    }

    /// The limits of the device that keep some kernel of `program` from running.
    pub(crate) fn exceeded_limits(&self, program: &Program) -> Vec<String> {
        let mut exceeded = Vec::new();
        let fixed = program.kernels.iter();
        for kernel in fixed.filter(|k| k.condition.is_none() && !k.work_group_size_varies) {
            let size = (kernel.work_group_size).and_then(|size| self.missing_work_items(&size));
            // The recorded figure holds only for the sample values.
            let local = self.missing_local_memory(kernel.local_memory);
            let needs = size
                .into_iter()
                .chain(local.filter(|_| program.parameters.is_empty()));
            exceeded.extend(needs.map(|need| format!("{need} for kernel `{}`", kernel.name)));
        }
        exceeded
    }

    /// Whether it has an extension or a feature, under that name or under another.
    pub(crate) fn provides(&self, name: &str) -> bool {
        let is_renamed = |&(old, new): &(&str, &str)| {
            (name == old && self.has(new)) || (name == new && self.has(old))
        };
        let is_of_2 = FEATURES_OF_2.iter().any(|(feature, _)| *feature == name);
        self.has(name)
            || REPLACED_EXTENSIONS.iter().any(is_renamed)
            || (is_of_2 && self.languages.contains(&Version::new(2, 0)))
    }

    pub(crate) fn missing_features(&self, needs: &Requirements) -> Vec<String> {
        let mut missing = self.missing_hardware(needs);
        if needs.fp16 && !self.has("cl_khr_fp16") {
            missing.push("fp16 (`half`, cl_khr_fp16)".to_owned());
        }
        let extensions = needs.extensions.iter().filter(|name| !self.provides(name));
        missing.extend(extensions.cloned());
        missing
    }

    /// The part of [`DeviceInfo::missing_features`] that no compiler can make up for.
    pub(crate) fn missing_hardware(&self, needs: &Requirements) -> Vec<String> {
        let lacks = [
            (needs.fp64 && !self.fp64, "fp64 (`double`, cl_khr_fp64)"),
            (needs.images && !self.images, "support for images"),
            (!self.little_endian, "little-endian byte order"),
        ];
        let lacks = lacks.into_iter().filter(|(lacks, _)| *lacks);
        lacks.map(|(_, need)| need.to_owned()).collect()
    }

    /// What keeps a kernel from requiring work-groups of `size`.
    pub(crate) fn missing_work_items(&self, size: &[u64]) -> Option<String> {
        let items = size.iter().fold(1, |n, &m| m.saturating_mul(n));
        let limit = self.max_work_group_size;
        if items > limit {
            return Some(format!(
                "a work-group size of {items} (the device allows {limit})"
            ));
        }
        let limits = &self.max_work_item_sizes;
        let mut dimensions = size.iter().zip(limits);
        let is_too_long = dimensions.any(|(&length, &limit)| length > limit as u64);
        is_too_long.then(|| format!("work-groups of {size:?} (the device allows up to {limits:?})"))
    }

    pub(crate) fn missing_local_memory(&self, bytes: u64) -> Option<String> {
        let limit = self.local_memory;
        (bytes > limit).then(|| format!("{bytes} bytes of local memory (the device has {limit})"))
    }
}
