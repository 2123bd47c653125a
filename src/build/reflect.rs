//! Runs a [`Build`]'s front end in a running program.

use super::Build;
use crate::error::{Error, Result};
use crate::runtime::Programs;

impl Build {
    /// Reads the programs now, for source or settings that are known only at run time.
    ///
    /// Their includes are inlined, their loads use the cache, and [`call`](crate::Program::call)
    /// checks each argument. Relative paths start at the working folder. It runs no other program.
    ///
    /// ```no_run
    /// use clforge::{Build, Queue, arg::Any};
    ///
    /// let queue = Queue::open()?;
    /// let programs = Build::new().file("kernels/scale.cl").define("REAL", "float").reflect()?;
    /// let scale = programs.load("scale", &queue)?;
    /// let y = queue.upload(&[1.0_f32, 2.0])?;
    /// let launch = scale.call("scale", [Any::buffer(&y), Any::value(&2.0_f32)])?;
    /// // SAFETY: each work-item has one element.
    /// unsafe { launch.global(y.len()).enqueue(&queue)? };
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a setting or a kernel is wrong, or the build asks for artifacts or for no source.
    pub fn reflect(&self) -> Result<Programs> {
        if !self.emits.is_empty() || !self.prebuilt.is_empty() || self.without_source {
            return Err(
                Error::config("`reflect` gives source, and no other artifact")
                    .help("leave `emit`, `prebuilt` and `without_source` to the build script"),
            );
        }
        let translated = self.sources.translate(true, &mut Vec::new())?;
        Programs::from_bytes(translated.pack.to_bytes())
    }
}
