//! Running an exposed function, for the code that is generated for tests.

use super::{Buffer, LoadOptions, Program, Programs, Queue, arg::Any};
use crate::error::Result;
use crate::types::layout::{read_member, write_member};
use crate::{interface::Exposed, sys::threads::locked, types::Plain};

/// Where an exposed function runs: on `&queue`, or `(&queue, &options)` to give run-time defines.
///
/// A queue keeps what it has loaded without options. With them, each call loads anew.
#[derive(Clone, Copy, Debug)]
pub struct On<'a> {
    queue: &'a Queue,
    options: Option<&'a LoadOptions>,
}

impl<'a> From<&'a Queue> for On<'a> {
    fn from(queue: &'a Queue) -> Self {
        Self {
            queue,
            options: None,
        }
    }
}

impl<'a> From<(&'a Queue, &'a LoadOptions)> for On<'a> {
    fn from((queue, options): (&'a Queue, &'a LoadOptions)) -> Self {
        Self {
            queue,
            options: Some(options),
        }
    }
}

/// What an exposed function's `T *` points to: a `T`, or an array of them.
#[diagnostic::on_unimplemented(
    message = "the function wants a `{T}` or an array of them, and this is `{Self}`"
)]
pub trait Elements<T>: Plain {}

impl<T: Plain> Elements<T> for T {}
impl<T: Plain, const N: usize> Elements<T> for [T; N] {}

/// Calls of one function, each by a work-item.
pub struct Calls<'a> {
    programs: &'static Programs,
    program: &'static str,
    function: &'static str,
    on: On<'a>,
    count: usize,
    buffers: Vec<Buffer<u8>>,
    /// The run-time defines for the arrays whose lengths the test has chosen.
    lengths: Vec<(String, usize)>,
}

#[allow(missing_docs, reason = "only generated code calls these")]
impl<'a> Calls<'a> {
    pub fn new(
        programs: &'static Programs,
        [program, function]: [&'static str; 2],
        on: impl Into<On<'a>>,
        count: usize,
    ) -> Self {
        Self {
            programs,
            program,
            function,
            on: on.into(),
            count,
            buffers: Vec::new(),
            lengths: Vec::new(),
        }
    }

    /// Adds the kernel's next argument.
    pub fn send<T: Plain>(&mut self, values: impl ExactSizeIterator<Item = T>) -> Result<()> {
        let mut bytes = vec![0; values.len() * size_of::<T>()];
        for (index, value) in values.enumerate() {
            write_member(&mut bytes[index * size_of::<T>()..], value);
        }
        self.buffers.push(self.on.queue.upload(&bytes)?);
        Ok(())
    }

    /// As `send`, for a pointer to `T` that has no declared length.
    pub fn send_arrays<T: Plain, A: Elements<T>>(
        &mut self,
        arrays: impl ExactSizeIterator<Item = A>,
    ) -> Result<()> {
        const {
            assert!(
                0 < size_of::<A>() && size_of::<A>() <= 32 << 10,
                "an array for a private or local pointer must have from 1 byte to 32 KiB"
            );
        }
        let name = Exposed::length_name(self.function, self.buffers.len());
        self.lengths.push((name, size_of::<A>() / size_of::<T>()));
        self.send(arrays)
    }

    /// Makes the calls, of a function that returns nothing.
    ///
    /// # Safety
    /// The function stays within the memory that was sent.
    pub unsafe fn run(&self) -> Result<()> {
        let program = self.load()?;
        let args = Vec::from_iter(self.buffers.iter().map(Any::cast));
        let launch = program.call(&Exposed::kernel_name(self.function), args)?;
        // SAFETY: the kernel has an element of each buffer for each work-item, and the caller answers for the function.
        unsafe { launch.global(self.count).enqueue(self.on.queue) }?;
        self.on.queue.finish()
    }

    /// Makes the calls, and gives what each has returned.
    ///
    /// # Safety
    /// As for `run`.
    pub unsafe fn results<T: Plain>(&mut self) -> Result<Vec<T>> {
        let mut results = vec![T::zeroed(); self.count];
        self.send(results.iter().copied())?;
        // SAFETY: the caller makes the same promise.
        unsafe { self.run() }?;
        self.receive(self.buffers.len() - 1, results.iter_mut())?;
        Ok(results)
    }

    /// Reads back the argument at `position`.
    pub fn receive<'v, T: Plain>(
        &self,
        position: usize,
        values: impl Iterator<Item = &'v mut T>,
    ) -> Result<()> {
        let bytes = self.buffers[position].to_vec()?;
        for (index, value) in values.enumerate() {
            *value = read_member(&bytes[index * size_of::<T>()..]);
        }
        Ok(())
    }

    fn load(&self) -> Result<Program> {
        let load = |options: LoadOptions| {
            let mut options = options.with_samples(&self.programs.interface(self.program)?);
            for (name, length) in &self.lengths {
                options = options.define(name, *length);
            }
            self.programs
                .load_with(self.program, self.on.queue, &options)
        };
        if let Some(options) = self.on.options {
            return load(options.clone());
        }
        let key = format!("{:p} {:?} {:?}", self.programs, self.program, self.lengths);
        let mut loaded = locked(self.on.queue.exposed());
        if let Some((_, program)) = loaded.iter().find(|(other, _)| *other == key) {
            return Ok(program.clone());
        }
        let program = load(LoadOptions::new())?;
        loaded.push((key, program.clone()));
        Ok(program)
    }
}
