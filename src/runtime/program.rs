//! A loaded program, and its kernel objects.

use super::kernel::{PreparedKernel, refused};
use super::kernel_pool::{KernelPool, Slot};
use super::load::{self, BorrowedContext, Loaded};
use super::{AsContext, LoadOptions, LoadReport, calls::Calls, exclusive};
use crate::error::{Error, ErrorKind, Result};
use crate::sys::{Env, Hash};
use crate::{interface, pack::Entry};
use opencl3::types::{cl_command_queue, cl_device_id};
use opencl3::{device::Device, kernel::Kernel};
use std::{fmt, sync::Arc};

/// A program that is built for every device of a context.
///
/// Any threads may share it and launch at once. A clone shares the built code.
///
/// ```no_run
/// # let queue = clforge::Queue::open()?;
/// # let programs = clforge::Programs::open("kernels.clpack")?;
/// let blas = programs.load("blas", &queue)?;
/// assert!(blas.has_kernel("saxpy"));
/// println!("{}", blas.report());
/// # Ok::<(), clforge::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    interface: Arc<interface::Program>,
    /// Names the entry that it was loaded from, before any edit.
    pub(super) origin: Hash,
    /// One for each device, and never empty.
    devices: Vec<PerDevice>,
    /// Whether the context has several devices, so that a launch must ask its queue for the device.
    asks_queue: bool,
}

pub(super) struct PerDevice {
    pub(super) loaded: Arc<Loaded>,
    /// In the order of the interface's kernels.
    pub(super) kernels: Vec<KernelPool>,
}

impl Program {
    /// Loads any OpenCL C text, through the same cache and with the same errors as an embedded one.
    ///
    /// Such a program has no bindings. Launch its kernels with [`call`](Self::call), which can
    /// check only the number of their arguments.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// let text = "kernel void clear(global int *p) { p[get_global_id(0)] = 0; }";
    /// let program = clforge::Program::from_source(&queue, text, &clforge::LoadOptions::new())?;
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text does not build on some device of the context. The error has the driver's log.
    pub fn from_source(
        context: &impl AsContext,
        text: &str,
        options: &LoadOptions,
    ) -> Result<Self> {
        let options = options.clone().text(text);
        let entry = load::entry_of("source");
        Self::load(
            &BorrowedContext::of(context, &Env::current())?,
            entry,
            &options,
        )
    }

    pub(super) fn load(
        target: &BorrowedContext,
        mut entry: Entry,
        options: &LoadOptions,
    ) -> Result<Self> {
        let origin = entry.fingerprint();
        let spliced = load::spliced(&entry, options)?;
        let options = spliced.as_ref().unwrap_or(options);
        if let Some(text) = &options.text {
            entry = load::with_text(entry, text, options)?;
        }
        let _alone = target.devices.iter().find_map(|info| info.lock());
        let devices = target.devices.iter();
        let built = devices.map(|info| load::load(target, info, &entry, options));
        let built = built.collect::<Result<Vec<_>>>()?;

        let mut interface = entry.interface;
        if options.text.is_some() {
            for (name, kernel) in built.iter().flat_map(|(_, kernels)| kernels) {
                if interface.kernels.iter().all(|known| known.name != *name) {
                    interface.kernels.push(load::discover(name, kernel)?);
                }
            }
        }
        let mut devices = Vec::new();
        for (loaded, mut created) in built {
            let kernels = interface.kernels.iter().map(|declared| {
                let kernel = created.remove(&declared.name);
                let prepared = kernel.map(|kernel| PreparedKernel::new(kernel, declared, &loaded));
                prepared.transpose().map(KernelPool::new)
            });
            let kernels = kernels.collect::<Result<_>>()?;
            let loaded = Arc::new(loaded);
            devices.push(PerDevice { loaded, kernels });
        }
        Ok(Self {
            interface: Arc::new(interface),
            origin,
            asks_queue: devices.len() > 1,
            devices,
        })
    }

    /// Its kernels, their arguments and the types that they use.
    pub fn interface(&self) -> &interface::Program {
        &self.interface
    }

    /// How the load went on the context's first device.
    pub fn report(&self) -> &LoadReport {
        &self.devices[0].loaded.report
    }

    /// How the load went on each device.
    pub fn reports(&self) -> impl Iterator<Item = &LoadReport> {
        self.devices
            .iter()
            .map(|on_device| &on_device.loaded.report)
    }

    /// A clone for one device of the context, if that is one of them.
    pub fn on_device(&self, device: &Device) -> Option<Self> {
        let on_device = self
            .devices
            .iter()
            .find(|on_device| on_device.is_on(device.id()))?;
        Some(Self {
            interface: Arc::clone(&self.interface),
            origin: self.origin,
            devices: vec![on_device.clone()],
            asks_queue: self.asks_queue,
        })
    }

    /// Whether every device has this kernel. One that stands under an `#if` may be absent.
    pub fn has_kernel(&self, name: &str) -> bool {
        let has = |PerDevice { loaded, .. }: &PerDevice| {
            let _alone = loaded.info.lock();
            load::create_kernel(&loaded.program, &loaded.info, name).is_ok()
        };
        self.devices.iter().all(has)
    }

    /// Saves the device binaries to the cache, on drivers where a load does not do so itself.
    ///
    /// On PoCL this compiles every kernel, and keeps what launches have compiled so far, so call it
    /// after the real work. It does nothing for a program that was loaded from a binary.
    ///
    /// # Errors
    /// If the cache is off, unsafe or full, or the driver gives no binary.
    pub fn save_to_cache(&self) -> Result<()> {
        exclusive::refuse_fork()?;
        let env = Env::current();
        (self.devices.iter()).try_for_each(|it| it.loaded.save_to_cache(&env))
    }

    /// The opencl3 program on the first device. [`on_device`](Self::on_device) reaches the others.
    pub fn raw_program(&self) -> &opencl3::program::Program {
        &self.devices[0].loaded.program
    }

    /// An opencl3 kernel on the first device. Any launch may overwrite its arguments.
    ///
    /// # Errors
    /// If the program, or that device, has no such kernel.
    pub fn raw_kernel(&mut self, name: &str) -> Result<&Kernel> {
        let index = self.position(name)?;
        let PerDevice { loaded, kernels } = &mut self.devices[0];
        let declared = &self.interface.kernels[index];
        Ok(&filled(kernels[index].first(), loaded, declared)?.kernel)
    }

    /// The program on the device of `queue`, for a launch of the kernel `declared`.
    ///
    /// # Safety
    /// `queue` is valid.
    #[inline]
    pub(super) unsafe fn on_device_of(
        &self,
        queue: cl_command_queue,
        declared: &interface::Kernel,
    ) -> Result<&PerDevice> {
        if !self.asks_queue {
            return Ok(&self.devices[0]);
        }
        // SAFETY: the caller answers for the queue.
        let device = Calls::get().and_then(|api| unsafe { api.device_of(queue) });
        // PoCL ends the process if a kernel was not built for the queue's device.
        let on_device = device.and_then(|device| find_device(&self.devices, device));
        on_device.ok_or_else(|| refused(declared, "the program is not for the queue's device"))
    }

    /// The lock that its driver needs, if that is not thread-safe.
    pub(super) fn lock(&self) -> Option<exclusive::Guard> {
        self.devices[0].loaded.info.lock()
    }

    pub(super) fn position(&self, name: &str) -> Result<usize> {
        let names = self.interface.kernels.iter().map(|k| k.name.as_str());
        names
            .clone()
            .position(|known| known == name)
            .ok_or_else(|| {
                let message = format!("program `{}` has no kernel `{name}`", self.interface.name);
                let names: Vec<_> = names.collect();
                Error::new(ErrorKind::Launch, message).note(format!("it has: {}", names.join(", ")))
            })
    }
}

fn find_device(devices: &[PerDevice], mut device: cl_device_id) -> Option<&PerDevice> {
    // A program that is built for a device also runs on its sub-devices.
    while !device.is_null() {
        if let Some(on_device) = devices.iter().find(|on_device| on_device.is_on(device)) {
            return Some(on_device);
        }
        device = Device::new(device).parent_device().ok()?;
    }
    None
}

impl PerDevice {
    fn is_on(&self, device: cl_device_id) -> bool {
        self.loaded.info.device.id() == device
    }
}

/// The kernel object in `slot`, which is made if it is not there.
#[inline]
pub(super) fn filled<'a>(
    slot: &'a mut Slot,
    loaded: &Loaded,
    declared: &interface::Kernel,
) -> Result<&'a PreparedKernel> {
    match slot {
        Some(prepared) => Ok(prepared),
        empty => Ok(empty.insert(PreparedKernel::create(loaded, declared)?)),
    }
}

impl Clone for PerDevice {
    fn clone(&self) -> Self {
        Self {
            loaded: Arc::clone(&self.loaded),
            kernels: self.kernels.iter().map(|_| KernelPool::new(None)).collect(),
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<_> = self.reports().map(ToString::to_string).collect();
        f.debug_tuple("Program").field(&reports).finish()
    }
}
