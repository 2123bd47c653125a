//! The checks that the compiler makes of a typed call, made at run time for a call by name.

use super::any::{Any, Payload, RustType};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{ArgKind, Kernel, Program, Space, Type};
use crate::sys::text::count;

/// Such as "argument 2 (`a`) of kernel `saxpy`", counting from 0 as OpenCL does.
pub(in crate::runtime) fn name_argument(kernel: &Kernel, index: usize) -> String {
    let name = kernel.args.get(index).map_or("", |arg| &arg.name);
    match name {
        "" => format!("argument {index} of kernel `{}`", kernel.name),
        _ => format!("argument {index} (`{name}`) of kernel `{}`", kernel.name),
    }
}

pub(in crate::runtime) fn check_call(
    program: &Program,
    kernel: &Kernel,
    args: &[Any<'_>],
) -> Result<()> {
    let mut pairs = kernel.args.iter().zip(args);
    let message = if args.len() != kernel.args.len() {
        let (name, given) = (&kernel.name, args.len());
        let wanted = count(kernel.args.len(), "argument");
        format!("kernel `{name}` takes {wanted}, and was given {given}")
    } else if let Some(index) = pairs.position(|(arg, any)| !serves(program, &arg.kind, any)) {
        let (place, wanted) = (name_argument(kernel, index), &kernel.args[index].spelling);
        format!(
            "{place} is `{wanted}`, and was given {}",
            describe(&args[index])
        )
    } else {
        return Ok(());
    };
    let declared = kernel.args.iter().filter(|arg| !arg.spelling.is_empty());
    let declared: Vec<_> = declared.map(ToString::to_string).collect();
    let error = Error::new(ErrorKind::Launch, message);
    Err(match declared.join(", ") {
        list if list.is_empty() => error,
        list => error.note(format!("it is declared as `{}({list})`", kernel.name)),
    })
}

fn serves(program: &Program, kind: &ArgKind, given: &Any<'_>) -> bool {
    match (kind, given.payload) {
        (ArgKind::Value(ty), Payload::Value(bytes)) => {
            bytes.len() as u64 == ty.size(program)
                && given
                    .ty
                    .is_none_or(|given| same_base_type(program, ty, given))
        }
        (ArgKind::Pointer { space, pointee, .. }, Payload::Global(_) | Payload::Local(_)) => {
            (*space == Space::Local) == matches!(given.payload, Payload::Local(_))
                && given
                    .ty
                    .is_none_or(|given| serves_pointee(program, pointee, given))
        }
        (ArgKind::Image(..), Payload::Image(_))
        | (ArgKind::Sampler, Payload::Sampler(_))
        | (ArgKind::Raw(_), _) => true,
        _ => false,
    }
}

/// The rule of [`Serves`](crate::types::Serves).
fn serves_pointee(program: &Program, pointee: &Type, element: RustType) -> bool {
    let is_lane = match pointee {
        Type::Void => return true,
        _ if element.made_of == RustType::ANYTHING => {
            return element.size.is_multiple_of(pointee.size(program));
        }
        Type::Vector(lane, lanes) => *lanes != 3 && element.size == lane.size(),
        _ => false,
    };
    same_base_type(program, pointee, element) && (is_lane || element.size == pointee.size(program))
}

/// Whether both are made of the same number, struct or enum. A type of the user's own has no name
/// in OpenCL C, and may stand for any struct or enum.
fn same_base_type(program: &Program, ty: &Type, given: RustType) -> bool {
    let made_of = given.made_of;
    let is_generated = given.fingerprint != 0;
    let is_same = |name: &str, fingerprint: u64| {
        made_of.is_empty()
            || (made_of == name
                && (fingerprint == 0 || !is_generated || fingerprint == given.fingerprint))
    };
    match ty {
        Type::Scalar(number) => made_of == number.name(),
        Type::Vector(lane, _) => {
            !is_generated && made_of.trim_end_matches(char::is_numeric) == lane.name()
        }
        Type::Array(element, _) => same_base_type(program, element, given),
        Type::Record(index) => {
            let wanted = &program.records[*index];
            is_same(&wanted.name, wanted.fingerprint)
        }
        Type::Enum(index) => {
            let wanted = &program.enums[*index];
            made_of == wanted.repr.name() || is_same(&wanted.name, wanted.fingerprint)
        }
        Type::Void => true,
    }
}

fn describe(given: &Any<'_>) -> String {
    match (given.payload, given.ty) {
        (Payload::Value(_), Some(ty)) => format!("a value of `{}`", ty.name),
        (Payload::Value(bytes), None) => format!("{} bytes", bytes.len()),
        (Payload::Global(_), Some(ty)) => format!("a buffer of `{}`", ty.name),
        (Payload::Global(_), None) => "a pointer to global memory".to_owned(),
        (Payload::Local(_), Some(ty)) => format!("local memory of `{}`", ty.name),
        (Payload::Local(_), None) => "local memory".to_owned(),
        (Payload::Image(_), _) => "an image".to_owned(),
        (Payload::Sampler(_), _) => "a sampler".to_owned(),
    }
}
