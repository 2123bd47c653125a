//! What programs need that a device lacks, in words.

use super::Facts;
use crate::interface::{Kernel, Program, Requirements};

impl Facts {
    /// What the device lacks to build `program`. Each item completes "it needs ...".
    pub(crate) fn unmet(&self, program: &Program) -> Vec<String> {
        let mut unmet = self.missing_hardware(&program.requirements);
        unmet.extend(self.missing_extensions(&program.requirements));
        if !self.languages.contains(&program.language) {
            let listed: Vec<_> = self.languages.iter().map(ToString::to_string).collect();
            let (wanted, listed) = (program.language, listed.join(", "));
            unmet.push(format!("OpenCL C {wanted} (the device lists {listed})"));
        }
        unmet
    }

    /// What the device lacks to run `kernel`, beyond what its program needs.
    pub(crate) fn unmet_by_kernel(&self, kernel: &Kernel) -> Vec<String> {
        let mut unmet = self.missing_hardware(&kernel.requirements);
        unmet.extend(self.missing_extensions(&kernel.requirements));
        let size = (kernel.work_group_size).filter(|_| !kernel.work_group_size_varies);
        let items = size.iter().flatten().fold(1, |n, &m| m.saturating_mul(n));
        if items > self.max_work_group_size {
            let limit = self.max_work_group_size;
            unmet.push(format!(
                "a work-group size of {items} (the device allows {limit})"
            ));
        }
        unmet.extend(self.missing_local_memory(kernel.local_memory));
        unmet
    }

    /// The needs that rule a device out for certain. A compiler may well take a language version
    /// or an extension's pragma that its device does not list.
    pub(crate) fn missing_hardware(&self, needs: &Requirements) -> Vec<String> {
        let lacks = [
            (needs.fp64 && !self.fp64, "fp64 (`double`, cl_khr_fp64)"),
            (
                needs.fp16 && !self.has("cl_khr_fp16"),
                "fp16 (`half`, cl_khr_fp16)",
            ),
            (needs.images && !self.images, "support for images"),
            (!self.little_endian, "little-endian byte order"),
        ];
        let lacks = lacks.into_iter().filter(|(lacks, _)| *lacks);
        lacks.map(|(_, need)| need.to_owned()).collect()
    }

    pub(crate) fn missing_extensions(&self, needs: &Requirements) -> Vec<String> {
        let missing = needs.extensions.iter().filter(|name| !self.has(name));
        missing.cloned().collect()
    }

    pub(crate) fn missing_local_memory(&self, bytes: u64) -> Option<String> {
        let limit = self.local_memory;
        (bytes > limit).then(|| format!("{bytes} bytes of local memory (the device has {limit})"))
    }
}
