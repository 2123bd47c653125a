//! A kernel object that is ready to launch.

use super::refused;
use crate::error::{Error, ErrorKind, Result};
use crate::interface;
use crate::runtime::load::{self, Loaded};
use crate::runtime::{api, arg::Checks, device::Class, device::Facts};
use cl3::error_codes::{CL_INVALID_KERNEL_NAME, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::kernel::Kernel;
use std::sync::Arc;

/// A kernel object, and all that a launch would otherwise have to ask for.
pub(crate) struct Ready {
    pub(super) api: &'static cl3::OpenCl,
    pub(crate) kernel: Kernel,
    pub(super) facts: Arc<Facts>,
    pub(super) required_size: Option<[usize; 3]>,
    /// The bytes that its body declares.
    pub(super) local_memory: u64,
    pub(super) checks: Checks,
}

impl Ready {
    #[cold]
    pub(crate) fn create(
        Loaded { program, facts, .. }: &Loaded,
        declared: &interface::Kernel,
    ) -> Result<Self> {
        match load::create_kernel(program, facts, &declared.name) {
            Ok(kernel) => Self::new(kernel, declared, facts),
            Err(ClError(CL_INVALID_KERNEL_NAME)) => {
                let mut why = format!("the program was built without it on {}", facts.name());
                if let Some(condition) = &declared.condition {
                    why += &format!(", since it stands under `{condition}`");
                }
                let error = refused(declared, &why).with_code(CL_INVALID_KERNEL_NAME);
                let unmet = facts.missing(&declared.requirements).into_iter();
                Err(unmet.fold(error, |error, need| error.note(format!("it needs {need}"))))
            }
            Err(code) => Err(unusable(declared, code)),
        }
    }

    pub(crate) fn new(
        kernel: Kernel,
        declared: &interface::Kernel,
        facts: &Arc<Facts>,
    ) -> Result<Self> {
        let failed = |code| unusable(declared, code);
        let api = cl3::load_library().as_ref();
        let api = api.map_err(|_| failed(ClError(DLOPEN_RUNTIME_LOAD_FAILED)))?;
        let device = facts.device.id();
        let mut required_size = (declared.work_group_size).map(|size| size.map(|n| n as usize));
        if declared.work_group_size_varies {
            let size = kernel.get_compile_work_group_size(device).map_err(failed)?;
            required_size = size.try_into().ok().filter(|size| *size != [0; 3]);
        }
        // The interface has the figure under sample values and one profile, so it is only a hint.
        let mut local_memory = 0;
        if declared.local_memory > 0 || declared.work_group_size_varies {
            local_memory = kernel.get_local_mem_size(device).map_err(failed)?;
        }
        Ok(Self {
            api,
            kernel,
            facts: Arc::clone(facts),
            required_size,
            local_memory,
            checks: Checks {
                local_limit: match facts.driver.checks_local_memory {
                    true => u64::MAX,
                    false => facts.local_memory,
                },
                image_shapes: !(facts.driver.checks_image_shapes && facts.class == Class::Cpu),
            },
        })
    }
}

fn unusable(declared: &interface::Kernel, ClError(code): ClError) -> Error {
    let what = format!("cannot set up kernel `{}`", declared.name);
    api::failed(ErrorKind::Driver, &what, code)
}
