//! A loaded program, and its kernel objects.

use super::arg::{self, Any, Arguments, Setter};
use super::launch::{Launch, Ready, refused};
use super::load::{self, Loaded, Target};
use super::{AsContext, LoadOptions, LoadReport};
use super::{calls::Calls, exclusive};
use crate::error::{Error, ErrorKind, Result};
use crate::interface;
use crate::pack::Entry;
use crate::store::Hash;
use opencl3::types::{cl_command_queue, cl_device_id};
use opencl3::{device::Device, kernel::Kernel};
use std::{fmt, sync::Arc};

/// A program that is built for every device of a context.
///
/// A launch sets arguments on kernel objects, so it needs `&mut self`. A clone shares the built
/// program and makes its own kernel objects as it needs them: give one to each thread.
#[derive(Clone)]
pub struct Program {
    interface: Arc<interface::Program>,
    /// Names the entry that it was loaded from, before any edit.
    pub(super) origin: Hash,
    /// One for each device, and never empty.
    sites: Vec<Site>,
    /// Whether the context has several devices, so that a launch must ask its queue for the device.
    asks_queue: bool,
}

// SAFETY: the kernel objects are the only parts that are not `Sync`, and are reached only through
// `&mut self`.
unsafe impl Sync for Program {}

struct Site {
    loaded: Arc<Loaded>,
    /// In the order of the interface's kernels.
    kernels: Vec<Option<Ready>>,
}

impl Program {
    /// Loads any OpenCL C text, through the same cache and with the same errors as an embedded one.
    ///
    /// Such a program has no bindings. Launch its kernels with [`call`](Self::call), which can
    /// check only the number of their arguments.
    ///
    /// # Errors
    /// If the text does not build on some device of the context. The error has the driver's log.
    pub fn from_source(
        context: &impl AsContext,
        text: &str,
        options: &LoadOptions,
    ) -> Result<Self> {
        let options = options.clone().text(text);
        Self::load(&Target::of(context)?, load::entry_of("source"), &options)
    }

    pub(super) fn load(target: &Target, mut entry: Entry, options: &LoadOptions) -> Result<Self> {
        let origin = entry.fingerprint();
        if let Some(text) = &options.text {
            entry = load::with_text(entry, text, options)?;
        }
        let _alone = target.devices.iter().find_map(|facts| facts.lock());
        let devices = target.devices.iter();
        let built = devices.map(|facts| load::load(target, facts, &entry, options));
        let built = built.collect::<Result<Vec<_>>>()?;

        let mut interface = entry.interface;
        if options.text.is_some() {
            for (name, kernel) in built.iter().flat_map(|(_, kernels)| kernels) {
                if interface.kernels.iter().all(|known| known.name != *name) {
                    interface.kernels.push(load::discover(name, kernel)?);
                }
            }
        }
        let mut sites = Vec::new();
        for (loaded, mut created) in built {
            let kernels = interface.kernels.iter().map(|declared| {
                let kernel = created.remove(&declared.name);
                let ready = kernel.map(|kernel| Ready::new(kernel, declared, &loaded));
                ready.transpose()
            });
            let kernels = kernels.collect::<Result<_>>()?;
            let loaded = Arc::new(loaded);
            sites.push(Site { loaded, kernels });
        }
        Ok(Self {
            interface: Arc::new(interface),
            origin,
            asks_queue: sites.len() > 1,
            sites,
        })
    }

    /// Its kernels, their arguments and the types that they use.
    pub fn interface(&self) -> &interface::Program {
        &self.interface
    }

    /// How the load went on the context's first device.
    pub fn report(&self) -> &LoadReport {
        &self.sites[0].loaded.report
    }

    /// How the load went on each device.
    pub fn reports(&self) -> impl Iterator<Item = &LoadReport> {
        self.sites.iter().map(|site| &site.loaded.report)
    }

    /// A clone for one device of the context, if that is one of them.
    pub fn on_device(&self, device: &Device) -> Option<Self> {
        let site = self.sites.iter().find(|site| site.is_on(device.id()))?;
        Some(Self {
            interface: Arc::clone(&self.interface),
            origin: self.origin,
            sites: vec![site.clone()],
            asks_queue: self.asks_queue,
        })
    }

    /// Whether every device has this kernel. One that stands under an `#if` may be absent.
    pub fn has_kernel(&self, name: &str) -> bool {
        let has = |Site { loaded, .. }: &Site| {
            let _alone = loaded.facts.lock();
            load::create_kernel(&loaded.program, &loaded.facts, name).is_ok()
        };
        self.sites.iter().all(has)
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
        (self.sites.iter()).try_for_each(|site| site.loaded.save_to_cache())
    }

    /// The opencl3 program on the first device. [`on_device`](Self::on_device) reaches the others.
    pub fn raw_program(&self) -> &opencl3::program::Program {
        &self.sites[0].loaded.program
    }

    /// The opencl3 kernel on the first device. Each launch overwrites its arguments.
    ///
    /// # Errors
    /// If the program, or that device, has no such kernel.
    pub fn raw_kernel(&mut self, name: &str) -> Result<&Kernel> {
        let index = self.position(name)?;
        let ready = self.sites[0].ready(index, &self.interface.kernels[index])?;
        Ok(&ready.kernel)
    }

    /// Starts a launch of the kernel with this name.
    ///
    /// ```no_run
    /// # use clforge::opencl3::{command_queue::CommandQueue, memory::Buffer};
    /// # fn run(program: &mut clforge::Program, y: Buffer<f32>, queue: CommandQueue) -> clforge::Result<()> {
    /// use clforge::arg::Any;
    ///
    /// let launch = program.call("scale", [Any::buffer(&y), Any::value(&2.0_f32)])?;
    /// // SAFETY: `y` has 1024 elements.
    /// unsafe { launch.global(1024).enqueue(&queue) }
    /// # }
    /// ```
    ///
    /// # Errors
    /// If there is no such kernel, or the arguments do not match its interface.
    pub fn call<'a, L: AsRef<[Any<'a>]>>(
        &'a mut self,
        name: &str,
        args: L,
    ) -> Result<Launch<'a, impl Arguments + use<'a, L>>> {
        let index = self.position(name)?;
        let declared = &self.interface.kernels[index];
        arg::check_call(&self.interface, declared, args.as_ref())?;
        let set = for_setter(move |setter| {
            (args.as_ref().iter()).fold(setter, |setter, &any| setter.raw(any))
        });
        Ok(Launch::new(self, Some(index), set))
    }

    /// The kernel at `index`, on the device of `queue`.
    ///
    /// # Safety
    /// `queue` is valid.
    #[inline]
    pub(super) unsafe fn ready_for(
        &mut self,
        queue: cl_command_queue,
        index: usize,
    ) -> Result<(&interface::Kernel, &Ready)> {
        let declared = &self.interface.kernels[index];
        let site = if self.asks_queue {
            // SAFETY: the caller answers for the queue.
            let device = Calls::get().and_then(|api| unsafe { api.device_of(queue) });
            // PoCL ends the process if a kernel was not built for the queue's device.
            let site = device.and_then(|device| site_of(&mut self.sites, device));
            site.ok_or_else(|| refused(declared, "the program is not for the queue's device"))?
        } else {
            &mut self.sites[0]
        };
        Ok((declared, site.ready(index, declared)?))
    }

    fn position(&self, name: &str) -> Result<usize> {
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

/// Gives a closure the lifetimes that [`Arguments`] needs.
fn for_setter<F: for<'s, 'k> FnOnce(&'s mut Setter<'k>) -> &'s mut Setter<'k>>(set: F) -> F {
    set
}

fn site_of(sites: &mut [Site], mut device: cl_device_id) -> Option<&mut Site> {
    // A program that is built for a device also runs on its sub-devices.
    while !device.is_null() {
        if let Some(position) = sites.iter().position(|site| site.is_on(device)) {
            return Some(&mut sites[position]);
        }
        device = Device::new(device).parent_device().ok()?;
    }
    None
}

impl Site {
    fn is_on(&self, device: cl_device_id) -> bool {
        self.loaded.facts.device.id() == device
    }

    #[inline]
    fn ready(&mut self, index: usize, declared: &interface::Kernel) -> Result<&Ready> {
        match &mut self.kernels[index] {
            Some(ready) => Ok(ready),
            empty => Ok(empty.insert(Ready::create(&self.loaded, declared)?)),
        }
    }
}

impl Clone for Site {
    fn clone(&self) -> Self {
        Self {
            loaded: Arc::clone(&self.loaded),
            kernels: self.kernels.iter().map(|_| None).collect(),
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reports: Vec<_> = self.reports().map(ToString::to_string).collect();
        f.debug_tuple("Program").field(&reports).finish()
    }
}
