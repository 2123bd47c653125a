//! The worker process.
//!
//! A build script's `main` is the user's, and must not run twice. So a worker does its job from a
//! constructor, which the system calls before `main`, and never returns from it.

use super::frame::{FOLDER_VARIABLE, FRAMES_FILE, Frame, JOB_FILE};
use super::job::Job;
use crate::pack::{Blob, wire};
use std::io::{self, Write};
use std::{env, fs, path::Path};

// SAFETY: these sections hold pointers to functions that take no arguments.
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
)]
#[cfg_attr(
    not(any(windows, target_vendor = "apple")),
    unsafe(link_section = ".init_array")
)]
#[used]
pub(super) static CONSTRUCTOR: extern "C" fn() = serve_if_asked;

extern "C" fn serve_if_asked() {
    let Some(folder) = env::var_os(FOLDER_VARIABLE) else {
        return;
    };
    #[cfg(unix)]
    // SAFETY: these calls take nothing and cannot fail.
    if unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() } {
        // A privileged program takes no orders from its environment.
        return;
    }
    // A hung worker must not outlive a parent that is killed.
    #[cfg(target_os = "linux")]
    // SAFETY: this option takes the number of a signal, and touches no memory.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
    }
    serve(Path::new(&folder)).unwrap_or_else(|cause| fail(&cause));
    leave(0)
}

fn serve(folder: &Path) -> io::Result<()> {
    let job = wire::from_bytes::<Job>(fs::read(folder.join(JOB_FILE))?);
    let job = job.ok_or_else(|| io::Error::other("its job is garbled"))?;
    let file = fs::File::options()
        .append(true)
        .open(folder.join(FRAMES_FILE))?;
    // Each frame is in the file before the driver is called again, and so outlives a crash.
    let write = |frame: Frame| {
        let bytes = wire::to_bytes(&frame);
        let length = (bytes.len() as u64).to_le_bytes();
        // With a message lost, the rest could add up to a pass.
        (&file)
            .write_all(&[&length[..], &bytes].concat())
            .unwrap_or_else(|cause| fail(&cause));
    };
    let result = job.work(&|message| write(Frame::Message(Blob::new(message))));
    write(result.map_or_else(Frame::Failed, |()| Frame::Done));
    Ok(())
}

fn fail(cause: &io::Error) -> ! {
    eprintln!("clforge cannot work in the folder that {FOLDER_VARIABLE} names: {cause}");
    leave(1)
}

/// Ends the process without the drivers' exit handlers, some of which crash or never return.
fn leave(status: i32) -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions, and nothing here is buffered.
    unsafe {
        libc::_exit(status)
    }
    #[cfg(not(unix))]
    std::process::exit(status)
}
