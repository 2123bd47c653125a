//! What a vendor's tools say of each kernel that they compiled.

use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Arg, ArgKind, Kernel, Program, Type};

/// One kernel of a binary. A figure is missing if the tool does not report it.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompiledKernel {
    pub(crate) name: String,
    pub(super) args: Option<Vec<CompiledArg>>,
    pub(crate) registers: Option<u64>,
    /// The bytes of registers that did not fit, and are kept in memory.
    pub(crate) spill_bytes: Option<u64>,
    /// The `local` memory that it takes, apart from its arguments'.
    pub(crate) local_bytes: u64,
    /// The memory for its private variables and its stack.
    pub(crate) private_bytes: u64,
}

#[derive(Clone, Debug)]
pub(super) struct CompiledArg {
    /// Whether the host gives bytes, and not a pointer, an image or a sampler.
    pub(super) is_value: bool,
    pub(super) size: u64,
    /// Its place among the kernel's arguments, if the binary fixes that.
    pub(super) offset: Option<u64>,
}

/// Those of `compiled` that the interface has, in its order. It is an error if one differs from it.
pub(super) fn matching(
    program: &Program,
    compiled: Vec<CompiledKernel>,
) -> Result<Vec<CompiledKernel>> {
    let mut found = Vec::new();
    for kernel in &program.kernels {
        let same = compiled.iter().find(|it| it.name == kernel.name);
        let mismatch = match same {
            Some(same) => same
                .args
                .as_ref()
                .and_then(|it| mismatch(program, kernel, it)),
            None => kernel.condition.is_none().then(|| "is missing".to_owned()),
        };
        if let Some(how) = mismatch {
            let name = &kernel.name;
            let message =
                format!("the binary does not match its bindings: the kernel `{name}` {how}");
            return Err(Error::new(ErrorKind::Compile, message));
        }
        found.extend(same.cloned());
    }
    Ok(found)
}

fn mismatch(program: &Program, kernel: &Kernel, args: &[CompiledArg]) -> Option<String> {
    if args.len() != kernel.args.len() {
        return Some(format!(
            "has {} arguments, not {}",
            args.len(),
            kernel.args.len()
        ));
    }
    let mut end = 0;
    for (Arg { name, kind, .. }, found) in kernel.args.iter().zip(args) {
        let (size, align) = match kind {
            ArgKind::Value(ty @ Type::Record(_)) => (Some(ty.size(program)), 1),
            ArgKind::Value(ty) => (Some(ty.size(program)), ty.size(program)),
            ArgKind::Raw(_) => (found.is_value.then_some(found.size), 1),
            _ => (None, found.size),
        };
        if size != found.is_value.then_some(found.size) {
            return Some(match size {
                Some(size) => format!("does not take `{name}` as a value of {size} bytes"),
                None => format!("takes `{name}` as a value"),
            });
        }
        if let Some(offset) = found.offset {
            if offset < end || offset % align.max(1) != 0 {
                return Some(format!("has `{name}` at byte {offset}"));
            }
            end = offset + found.size;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interface::Scalar;

    #[test]
    fn an_argument_of_another_size_sort_or_place_is_refused() {
        let arg = |kind| Arg {
            doc: String::new(),
            name: "a".into(),
            spelling: String::new(),
            kind,
        };
        let vector = ArgKind::Value(Type::Vector(Scalar::Float, 3));
        let (name, args) = ("k".to_owned(), vec![arg(ArgKind::Sampler), arg(vector)]);
        let kernels = vec![Kernel {
            name,
            args,
            ..Kernel::default()
        }];
        let program = Program {
            kernels,
            ..Program::default()
        };
        let verdict = |name: &str, args: &[(bool, u64, u64)]| {
            let args = args.iter().map(|&(is_value, size, at)| CompiledArg {
                is_value,
                size,
                offset: Some(at),
            });
            let (name, args) = (name.to_owned(), Some(args.collect()));
            let compiled = vec![CompiledKernel {
                name,
                args,
                ..CompiledKernel::default()
            }];
            matching(&program, compiled).map_or_else(|it| it.to_string(), |_| "sound".into())
        };
        let (sampler, vector) = ((false, 8, 0), (true, 16, 16));
        for (name, args, expected) in [
            ("k", &[sampler, vector][..], "sound"),
            ("j", &[sampler, vector], "is missing"),
            ("k", &[sampler], "has 1 arguments"),
            ("k", &[sampler, (true, 12, 16)], "of 16 bytes"),
            ("k", &[(true, 8, 0), vector], "takes `a` as a value"),
            ("k", &[sampler, (true, 16, 8)], "at byte 8"),
            ("k", &[sampler, (true, 16, 0)], "at byte 0"),
        ] {
            assert!(verdict(name, args).contains(expected), "{expected}");
        }
    }
}
