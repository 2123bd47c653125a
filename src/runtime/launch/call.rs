//! Launching a kernel by its name.

use super::Launch;
use crate::runtime::arg::{self, Any, Arguments, Setter, list::Each};
use crate::{error::Result, runtime::Program};

impl Program {
    /// Starts a launch of the kernel with this name.
    ///
    /// ```no_run
    /// # use clforge::opencl3::{command_queue::CommandQueue, memory::Buffer};
    /// # fn run(program: &clforge::Program, y: Buffer<f32>, queue: CommandQueue) -> clforge::Result<()> {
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
        &'a self,
        name: &str,
        args: L,
    ) -> Result<Launch<'a, impl Arguments + use<'a, L>>> {
        let index = self.position(name)?;
        let declared = &self.interface().kernels[index];
        arg::check_call(self.interface(), declared, args.as_ref())?;
        let set = Each(move |setter: &mut Setter<'_>| {
            args.as_ref().iter().for_each(|any| any.set(setter));
        });
        Ok(Launch::new(self, Some(index), set))
    }
}
