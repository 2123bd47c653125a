//! The errors of a launch.

use super::range::Extent;
use crate::error::{Error, ErrorKind};
use crate::interface::{ArgKind, Kernel, Program};
use crate::runtime::arg::{Fault, name_argument};
use crate::{runtime::api, runtime::kernel::PreparedKernel};
use opencl3::error_codes as code;

#[cold]
pub(in crate::runtime) fn refused(kernel: &Kernel, why: &str) -> Error {
    let message = format!("cannot launch kernel `{}`: {why}", kernel.name);
    Error::new(ErrorKind::Launch, message)
}

#[cold]
pub(super) fn replaced(program: &Program) -> Error {
    let message = format!(
        "cannot launch: the program behind these bindings was replaced by another, `{}`",
        program.name
    );
    Error::new(ErrorKind::Launch, message)
        .help("launch that one through its own bindings, or with `call`")
}

#[cold]
pub(super) fn bad_argument(kernel: &Kernel, index: usize, fault: Fault) -> Error {
    let place = name_argument(kernel, index);
    let declared = kernel.args.get(index);
    let status = match fault {
        Fault::Code(status) => status,
        Fault::Shape(found) => {
            let wanted = declared.map_or("", |arg| &arg.spelling);
            let found = found.map_or("not an image", |shape| shape.name());
            let message = format!("{place} is `{wanted}`, and what was given is {found}");
            return Error::new(ErrorKind::Launch, message);
        }
    };
    let error = api::failed(ErrorKind::Launch, &format!("cannot set {place}"), status);
    match (status, declared.map(|arg| &arg.kind)) {
        (code::CL_INVALID_ARG_SIZE, Some(ArgKind::Pointer { .. })) => {
            error.help("local memory must have at least one element")
        }
        (code::CL_INVALID_ARG_VALUE, Some(ArgKind::Image(..))) => {
            error.help("the image's flags must allow the access that the kernel declares")
        }
        _ => error,
    }
}

#[cold]
pub(super) fn bad_launch(
    kernel: &Kernel,
    prepared: &PreparedKernel,
    global: Extent,
    local: Option<Extent>,
    status: i32,
) -> Error {
    let what = format!("cannot launch kernel `{}`", kernel.name);
    let error = api::failed(ErrorKind::Launch, &what, status);
    let _alone = prepared.info.lock();
    match (status, local) {
        (code::CL_INVALID_GLOBAL_WORK_SIZE, _) => bad_global_size(error, prepared, global.used()),
        (code::CL_INVALID_CONTEXT, _) => error.help(
            "the queue, the arguments and the events must be of the context that the program was loaded in",
        ),
        (
            code::CL_INVALID_WORK_GROUP_SIZE
            | code::CL_INVALID_WORK_ITEM_SIZE
            | code::CL_OUT_OF_RESOURCES,
            Some(local),
        ) => bad_local_size(error, prepared, global.used(), local.used()),
        _ => error,
    }
}

fn bad_global_size(error: Error, prepared: &PreparedKernel, global: &[usize]) -> Error {
    let error = error.note(format!("the global size is {global:?}"));
    match prepared.info.driver.global_size_limit {
        Some(limit) if global.iter().any(|&size| size > limit as usize) => error.help(format!(
            "this driver takes at most {limit} work-items in a dimension"
        )),
        _ => error.help(
            "the number of work-items, and each id with its offset, must fit in the device's `size_t`",
        ),
    }
}

fn bad_local_size(
    error: Error,
    prepared: &PreparedKernel,
    global: &[usize],
    local: &[usize],
) -> Error {
    let info = &prepared.info;
    let error = error.note(format!(
        "the global size is {global:?} and the local size {local:?}"
    ));
    let items = local.iter().fold(1, |n, &size| size.saturating_mul(n));
    let lengths: Vec<_> = local.iter().map(|&length| length as u64).collect();
    let need = info.missing_work_items(&lengths);
    let limit = prepared.kernel.get_work_group_size(info.device.id());
    if let Some(limit) = limit.ok().filter(|&limit| items > limit) {
        let error = error.note(format!(
            "it needs a work-group size of {items}, and the device allows {limit} for this kernel"
        ));
        let usual = info.device.max_work_group_size().unwrap_or(usize::MAX);
        if items > usual && need.is_none() && prepared.required_size.is_none() {
            let most = info.max_work_group_size;
            error.help(format!(
                "give the kernel a `reqd_work_group_size`, with which this device allows up to {most}"
            ))
        } else {
            error
        }
    } else if let Some(need) = need {
        error.note(format!("it needs {need}"))
    } else if global
        .iter()
        .zip(local)
        .any(|(all, group)| all % group != 0)
    {
        error.help("make the global size a multiple of the local size, as `round_up` does")
    } else {
        error
    }
}

#[cold]
pub(super) fn no_room(kernel: &Kernel, prepared: &PreparedKernel, bytes: u64) -> Error {
    let need = prepared
        .info
        .missing_local_memory(bytes)
        .unwrap_or_default();
    refused(kernel, &format!("it needs {need}"))
}
