//! A kernel object that is ready to launch.

use super::device::{DeviceInfo, DeviceType};
use super::exclusive::{self, Owned};
use super::load::{self, Loaded};
use super::{api, arg::Checks, calls::Calls};
use crate::error::{Error, ErrorKind, Result};
use crate::interface;
use cl3::error_codes::{CL_INVALID_KERNEL_NAME, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::kernel::Kernel;
use std::sync::Arc;

/// A kernel object, and all that a launch would otherwise have to ask for.
pub(crate) struct PreparedKernel {
    pub(super) api: Calls,
    pub(crate) kernel: Owned<Kernel>,
    /// Whether the last work-group in a dimension may be smaller than the others.
    pub(super) allows_uneven_groups: bool,
    /// The greatest value of the device's `size_t`.
    pub(super) largest_size: usize,
    pub(super) info: Arc<DeviceInfo>,
    pub(super) required_size: Option<[usize; 3]>,
    /// The bytes that its body declares.
    pub(super) local_memory: u64,
    pub(super) checks: Checks,
}

impl PreparedKernel {
    #[cold]
    pub(crate) fn create(loaded: &Loaded, declared: &interface::Kernel) -> Result<Self> {
        let Loaded { program, info, .. } = loaded;
        exclusive::refuse_fork()?;
        let _alone = info.lock();
        match load::create_kernel(program, info, &declared.name) {
            Ok(kernel) => Self::new(kernel, declared, loaded),
            Err(ClError(CL_INVALID_KERNEL_NAME)) => {
                let mut why = format!("the program was built without it on {}", info.full_name());
                if let Some(condition) = &declared.condition {
                    why += &format!(", since it stands under `{condition}`");
                }
                let error = refused(declared, &why).with_code(CL_INVALID_KERNEL_NAME);
                let unmet = info.missing_features(&declared.requirements).into_iter();
                Err(unmet.fold(error, |error, need| error.note(format!("it needs {need}"))))
            }
            Err(code) => Err(unusable(declared, code)),
        }
    }

    pub(crate) fn new(
        kernel: Kernel,
        declared: &interface::Kernel,
        loaded: &Loaded,
    ) -> Result<Self> {
        let info = &loaded.info;
        let failed = |code| unusable(declared, code);
        let api = Calls::get().ok_or_else(|| failed(ClError(DLOPEN_RUNTIME_LOAD_FAILED)))?;
        let device = info.device.id();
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
        // PoCL 6 answers 0 for every kernel, and then ends the process if that one does not fit.
        if local_memory == 0 && info.driver.runs_on_cpu {
            local_memory = declared.local_memory;
        }
        Ok(Self {
            api,
            kernel: Owned::new(kernel, info.driver),
            allows_uneven_groups: loaded.allows_uneven_groups,
            largest_size: usize::MAX >> usize::BITS.saturating_sub(info.address_bits.max(32)),
            info: Arc::clone(info),
            required_size,
            local_memory,
            checks: Checks {
                local_limit: if info.driver.checks_local_memory {
                    u64::MAX
                } else {
                    info.local_memory
                },
                image_shapes: !(info.driver.checks_image_shapes
                    && info.device_type == DeviceType::Cpu),
            },
        })
    }
}

fn unusable(declared: &interface::Kernel, ClError(code): ClError) -> Error {
    let what = format!("cannot set up kernel `{}`", declared.name);
    api::failed(ErrorKind::Driver, &what, code)
}

#[cold]
pub(super) fn refused(kernel: &interface::Kernel, why: &str) -> Error {
    let message = format!("cannot launch kernel `{}`: {why}", kernel.name);
    Error::new(ErrorKind::Launch, message)
}
