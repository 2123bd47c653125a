//! Passing real values through a kernel. A driver can lay a struct out rightly, and still misread
//! it as an argument.

use crate::interface::{ArgKind, Kernel, Program, Scalar, Space, Type};
use crate::runtime::probe;
use crate::{error::Result, runtime::api};
use opencl3::context::Context;
use std::ptr;

/// The most bytes of arguments that go into one kernel for numbers and vectors. Embedded devices
/// take 256.
const MOST_BYTES: u64 = 192;
/// A struct that is larger fits in no driver's arguments.
const LARGEST_VALUE: u64 = 1 << 16;
/// How many elements at each end of an array are read.
const ENDS: u64 = 4;

/// A kernel that copies out every number of its arguments, each as one or two words.
#[derive(PartialEq)]
pub(super) struct Echo {
    /// The parameters that follow the one for the output: nothing for a pointer.
    parameters: Vec<Option<Type>>,
}

/// A number inside an argument.
struct Leaf {
    parameter: usize,
    /// How OpenCL C reaches it from the argument.
    path: String,
    ty: Scalar,
    offset: u64,
}

impl Echo {
    /// One for each signature that has a struct, since where a struct lies can matter, and as few
    /// as will hold the other types.
    pub(super) fn all<'a>(
        program: &Program,
        kernels: impl Iterator<Item = &'a Kernel>,
    ) -> Vec<Self> {
        let (mut echoes, mut others) = (Vec::new(), Vec::new());
        for kernel in kernels {
            let parameters = kernel.args.iter().filter_map(|arg| match &arg.kind {
                ArgKind::Value(ty) if spell(program, ty).is_some() => Some(Some(ty.clone())),
                ArgKind::Pointer {
                    space: Space::Global,
                    ..
                } => Some(None),
                _ => None,
            });
            let mut parameters: Vec<_> = parameters.collect();
            if parameters
                .iter()
                .any(|it| matches!(it, Some(Type::Record(_))))
            {
                // The output takes the place of the first pointer.
                if parameters[0].is_none() {
                    parameters.remove(0);
                }
                let echo = Self { parameters };
                if !echoes.contains(&echo) {
                    echoes.push(echo);
                }
            } else {
                for parameter in parameters.into_iter().filter(Option::is_some) {
                    if !others.contains(&parameter) {
                        others.push(parameter);
                    }
                }
            }
        }
        let mut used = MOST_BYTES;
        for parameter in others {
            let size = parameter.as_ref().map_or(0, |ty| ty.size(program));
            if used + size > MOST_BYTES {
                echoes.push(Self {
                    parameters: Vec::new(),
                });
                used = 0;
            }
            used += size;
            let last = echoes.len() - 1;
            echoes[last].parameters.push(parameter);
        }
        echoes
    }

    pub(super) fn source(&self, program: &Program, name: &str) -> String {
        let mut text = format!("__kernel void {name}(__global unsigned int *clforge_out");
        for (index, parameter) in self.parameters.iter().enumerate() {
            let ty = parameter.as_ref().and_then(|ty| spell(program, ty));
            text += &format!(
                ", {} clforge_{index}",
                ty.as_deref().unwrap_or("__global char *")
            );
        }
        // Real kernels ask for their id, and PoCL on i686 passes structs rightly only to those.
        text += ") {\nclforge_out += get_global_id(0);\n";
        let leaves = self.leaves(program);
        for (index, leaf) in leaves.iter().enumerate() {
            let (place, ty) = (format!("clforge_{}{}", leaf.parameter, leaf.path), leaf.ty);
            let bits = match ty {
                Scalar::Float => format!("as_uint({place})"),
                Scalar::Double => format!("as_ulong({place})"),
                _ => place,
            };
            text += &format!("clforge_out[{}] = (unsigned int){bits};\n", 2 * index);
            if ty.size() == 8 {
                text += &format!(
                    "clforge_out[{}] = (unsigned int)((unsigned long){bits} >> 32);\n",
                    2 * index + 1
                );
            }
        }
        text + &format!("clforge_out[{}] = 1;\n}}\n", 2 * leaves.len())
    }

    /// Runs the kernel of [`Echo::source`], and says which numbers did not arrive, unless it wrote
    /// nothing to judge by.
    pub(super) fn run(
        &self,
        program: &Program,
        context: &Context,
        kernel: &opencl3::kernel::Kernel,
    ) -> Result<Option<Vec<String>>> {
        let mut values = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            // Bytes in this range make positive integers and normal floats, wherever they lie.
            let byte = |at| 0x11 + ((7 * at + 13 * index as u64) % 61) as u8;
            let value: Vec<_> = match parameter {
                Some(ty) => (0..ty.size(program)).map(byte).collect(),
                None => ptr::null::<u8>().addr().to_ne_bytes().into(),
            };
            // SAFETY: the driver copies as many bytes as there are, and a pointer gets null.
            unsafe {
                cl3::kernel::set_kernel_arg(
                    kernel.get(),
                    index as u32 + 1,
                    value.len(),
                    value.as_ptr().cast(),
                )
            }
            .map_err(|code| api::cannot("pass a value")(code.into()))?;
            values.push(value);
        }
        let leaves = self.leaves(program);
        let mut words = vec![0; 2 * leaves.len() + 1];
        // SAFETY: the kernel writes two words for each leaf and one more, and its arguments are set.
        unsafe { probe::run(context, context.default_device(), kernel, 1, &mut words) }?;
        let faults = leaves.iter().zip(words.as_chunks().0).filter_map(|(leaf, &[low, high])| {
            let bytes = values[leaf.parameter].iter().skip(leaf.offset as usize).take(leaf.ty.size() as usize);
            let passed = bytes.rfold(0, |number, &byte| number << 8 | u64::from(byte));
            let found = u64::from(high) << 32 | u64::from(low);
            let whole = spell(program, self.parameters[leaf.parameter].as_ref()?)?;
            (found != passed).then(|| {
                format!("`{whole}{}` is misread when passed by value: {passed:#x} arrives as {found:#x}", leaf.path)
            })
        });
        Ok((words.last() == Some(&1)).then(|| faults.collect()))
    }

    fn leaves(&self, program: &Program) -> Vec<Leaf> {
        /// Unions of unions have more leaves than bytes.
        const MOST_LEAVES: usize = 1024;
        let mut leaves = Vec::new();
        for (parameter, ty) in self.parameters.iter().enumerate() {
            let mut pending =
                Vec::from_iter(ty.iter().map(|ty| (ty.clone(), String::new(), 0_u64)));
            let mut budget = 8 * MOST_LEAVES;
            while let Some((ty, path, offset)) = pending
                .pop()
                .filter(|_| leaves.len() < MOST_LEAVES && budget > 0)
            {
                budget -= 1;
                let mut parts = Vec::new();
                match ty {
                    // Without an extension, a `half` cannot be read as a value.
                    Type::Scalar(Scalar::Half) | Type::Void => {}
                    Type::Scalar(ty) => leaves.push(Leaf {
                        parameter,
                        path: path.clone(),
                        ty,
                        offset,
                    }),
                    Type::Enum(index) => {
                        parts.push((Type::Scalar(program.enums[index].repr), String::new(), 0))
                    }
                    Type::Vector(lane, lanes) => parts.extend((0..lanes.into()).map(|at: u64| {
                        (Type::Scalar(lane), format!(".s{at:x}"), at * lane.size())
                    })),
                    Type::Array(element, length) => {
                        let ends = (0..length.min(ENDS))
                            .chain(length.saturating_sub(ENDS).max(ENDS)..length);
                        let size = element.size(program);
                        for at in ends {
                            let offset = at.saturating_mul(size);
                            parts.push(((*element).clone(), format!("[{at}]"), offset));
                        }
                    }
                    Type::Record(index) => {
                        for field in &program.records[index].fields {
                            let dot = if field.name.is_empty() { "" } else { "." };
                            let step = format!("{dot}{}", field.name);
                            parts.push((field.ty.clone(), step, field.offset));
                        }
                    }
                }
                let parts = parts.into_iter().rev();
                pending.extend(parts.map(|(ty, step, at)| {
                    (ty, format!("{path}{step}"), offset.saturating_add(at))
                }));
            }
        }
        leaves
    }
}

/// The type of an argument in OpenCL C, if a kernel of ours can take it.
fn spell(program: &Program, ty: &Type) -> Option<String> {
    match ty {
        Type::Scalar(Scalar::Half) | Type::Vector(Scalar::Half, _) => None,
        Type::Scalar(number) => Some(number.name().to_owned()),
        Type::Vector(lane, lanes) => Some(format!("{}{lanes}", lane.name())),
        Type::Enum(index) => Some(program.enums[*index].repr.name().to_owned()),
        Type::Record(index) if (1..=LARGEST_VALUE).contains(&ty.size(program)) => {
            program.records[*index].spelling.clone()
        }
        _ => None,
    }
}
