//! A device to test on, and the small programs that these tests share.

use crate::support::{Run, assert_has, clforge, tree};
use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};
use clforge::{LoadOptions, Program, Programs, arg::Any, types::Plain};
use std::path::{Path, PathBuf};
use std::{env, fmt::Debug, fs, process::Command};

/// A program whose kernel [`Rig::answer`] runs.
pub fn answering(expression: &str) -> String {
    format!("kernel void answer(global int *out) {{ *out = {expression}; }}\n")
}

/// The default device, with a context and a queue.
pub struct Rig {
    pub queue: CommandQueue,
    pub context: Context,
}

impl Rig {
    pub fn new() -> Self {
        let context = Context::from_device(&clforge::select_device().unwrap()).unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        Self { queue, context }
    }

    #[track_caller]
    pub fn build(&self, text: &str, options: &LoadOptions) -> Program {
        Program::from_source(&self.context, text, options).unwrap()
    }

    pub fn buffer<T: Plain>(&self, values: &[T]) -> Buffer<T> {
        let data = values.as_ptr().cast_mut().cast();
        // SAFETY: the driver only copies from `values`.
        unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, values.len(), data) }.unwrap()
    }

    pub fn read<T: Plain, const N: usize>(&self, buffer: &Buffer<T>) -> [T; N] {
        let mut values = [T::zeroed(); N];
        // SAFETY: the read blocks.
        unsafe { (self.queue).enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[]) }
            .unwrap();
        values
    }

    /// What the program's kernel `answer` writes.
    #[track_caller]
    pub fn answer(&self, program: &Program) -> i32 {
        let out = self.buffer(&[-1]);
        let launch = program.call("answer", [Any::buffer(&out)]).unwrap();
        // SAFETY: the kernel writes one element.
        unsafe { launch.global(1).enqueue(&self.queue) }.unwrap();
        self.read::<_, 1>(&out)[0]
    }
}

/// The bytes of a pack that `clforge compile` makes of these files, on this process's driver.
#[track_caller]
pub fn pack_bytes(files: &[(&str, &str)], args: &[&str]) -> Vec<u8> {
    let folder = tree(files);
    let mut compile = clforge();
    compile
        .args(["compile", ".", "-o", "out.clpack"])
        .args(args);
    compile.current_dir(folder.path()).ok();
    fs::read(folder.path().join("out.clpack")).unwrap()
}

#[track_caller]
pub fn pack(files: &[(&str, &str)], args: &[&str]) -> Programs {
    Programs::from_bytes(pack_bytes(files, args)).unwrap()
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: clforge::Result<T>, parts: &[&str]) -> clforge::Error {
    let error = result.unwrap_err();
    assert_has(&error.to_string(), parts);
    error
}

/// The files in a folder, sorted.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).unwrap();
    let mut files: Vec<_> = listing.map(|file| file.unwrap().path()).collect();
    files.sort();
    files
}

/// Runs the running copy of a test once more, after `prefix`, and tells it its part.
pub fn again(prefix: &[&str], part: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("env");
    command.args(prefix).arg(env::current_exe().unwrap());
    command.args(env::args().skip(1)).env(PART, part);
    command
}

const PART: &str = "CLFORGE_TEST_PART";

/// What [`again`] told this process, if it was started that way.
pub fn part() -> Option<String> {
    env::var(PART).ok()
}
