//! The optional features that code cannot do without. Code that a device may skip does not count.

use crate::drivers::language::FEATURES_OF_2;
use crate::front::parse::Kernel;
use crate::front::parse::types::{Shape, Types};
use crate::front::preprocess::Preprocessed;
use crate::front::source::DependsOn;
use crate::interface::{Access, ImageShape, Requirements, Version};
use crate::sys::insert_sorted;
use std::ops::Range;

/// Extensions that programs enable without needing them, or that [`Requirements`] has a field for.
const NOT_LISTED: [&str; 12] = [
    "all",
    "cl_khr_fp64",
    "cl_amd_fp64",
    "cl_khr_fp16",
    "cl_amd_printf",
    "cl_intel_printf",
    "cl_clang_storage_class_specifiers",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

const DOUBLE: u8 = 1;
const HALF: u8 = 2;
const IMAGE: u8 = 4;
/// The first of [`FEATURES_OF_2`]. Those that have words take the bits from here on.
const FIRST_OF_2: u8 = 8;

/// Looks for the names of optional types.
pub(super) struct Scanner<'a> {
    output: &'a Preprocessed<'a>,
    /// By symbol. The last entry is 0, and stands for all later symbols.
    features: Vec<u8>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(output: &'a Preprocessed<'a>, language: Version) -> Self {
        let mut features = Vec::new();
        let mut mark = |name: &str, feature| {
            let symbol = output.symbols.intern(name) as usize;
            features.resize(features.len().max(symbol + 2), 0);
            features[symbol] = feature;
        };
        for lanes in ["", "2", "3", "4", "8", "16"] {
            mark(&format!("double{lanes}"), DOUBLE);
            mark(&format!("half{lanes}"), HALF);
        }
        for (_, name) in ImageShape::ALL {
            mark(name, IMAGE);
        }
        // A 3.0 device that has these can build the program.
        for (index, (_, words)) in FEATURES_OF_2.iter().enumerate() {
            for word in words.iter().filter(|_| language.major == 2) {
                mark(word, FIRST_OF_2 << index);
            }
        }
        Self { output, features }
    }

    pub(super) fn program(&self) -> Requirements {
        let (runs, extensions) = (&self.output.runs, &self.output.extensions);
        let (end, macros) = (&self.output.end, &self.output.macros);
        let mut found = 0;
        for (index, run) in runs.iter().enumerate() {
            if macros.groups[run.group].depends_on < DependsOn::Device {
                found |= self.scan(run.start..runs.get(index + 1).map_or(*end, |next| next.start));
            }
        }
        let mut listed = extensions.clone();
        listed.retain(|it| !NOT_LISTED.contains(&it.as_str()));
        for (index, (feature, _)) in FEATURES_OF_2.iter().enumerate() {
            if found & FIRST_OF_2 << index != 0 {
                insert_sorted(&mut listed, feature);
            }
        }
        Requirements {
            fp64: found & DOUBLE != 0,
            // Without the pragma, `half` is only a storage format, which every device has.
            fp16: found & HALF != 0 && extensions.iter().any(|it| it == "cl_khr_fp16"),
            images: found & IMAGE != 0,
            extensions: listed,
        }
    }

    pub(super) fn optional_kernel(&self, kernel: &Kernel) -> Requirements {
        let is_uniform = self.output.dependence_within(kernel.body.clone()) < DependsOn::Device;
        let found = if is_uniform {
            self.scan(kernel.body.clone())
        } else {
            0
        };
        Requirements {
            fp64: found & DOUBLE != 0,
            images: found & IMAGE != 0,
            ..Requirements::default()
        }
    }

    fn scan(&self, range: Range<usize>) -> u8 {
        let (mut tokens, features) = (&self.output.tokens[range], self.features.as_slice());
        let (mut found, last) = (0, features.len() - 1);
        while let [token, rest @ ..] = tokens {
            let symbol = token.symbol as usize;
            let feature = features[if symbol < last { symbol } else { last }];
            if feature != 0 && token.depends_on < DependsOn::Device {
                found |= feature;
            }
            tokens = rest;
        }
        found
    }
}

/// What a device needs for a kernel to have the signature that the bindings assume.
pub(super) fn of_signature(types: &Types, kernel: &Kernel, language: Version) -> Requirements {
    let mut needs = Requirements::default();
    for parameter in &kernel.parameters {
        let mut contents = types.contents(parameter.ty);
        let mut extension = None;
        match parameter.ty.shape {
            Shape::Pointer(pointee) => {
                contents = types.contents(types.inner[pointee]);
                contents.half &= matches!(types.inner[pointee].shape, Shape::Record(_));
            }
            Shape::Image(shape) => {
                needs.images = true;
                extension = match (shape, parameter.ty.qualifiers.access) {
                    (ImageShape::Image3d, Some(Access::WriteOnly | Access::ReadWrite)) => {
                        Some("cl_khr_3d_image_writes")
                    }
                    (_, Some(Access::ReadWrite)) if language.major >= 2 => {
                        Some("__opencl_c_read_write_images")
                    }
                    _ if shape.name().contains("msaa") => Some("cl_khr_gl_msaa_sharing"),
                    _ if shape.name().contains("depth") && language.major < 2 => {
                        Some("cl_khr_depth_images")
                    }
                    _ => None,
                };
            }
            Shape::Pipe(_) if language.major >= 3 => extension = Some("__opencl_c_pipes"),
            _ => {}
        }
        needs.fp64 |= contents.double;
        needs.fp16 |= contents.half;
        if let Some(name) = extension {
            needs.add_macro(name);
        }
    }
    needs
}

impl Requirements {
    pub(super) fn add(&mut self, more: &Self) {
        self.fp64 |= more.fp64;
        self.fp16 |= more.fp16;
        self.images |= more.images;
        more.extensions.iter().for_each(|name| self.add_macro(name));
    }

    /// Adds the feature that a compiler has where it defines this macro.
    pub(in crate::front) fn add_macro(&mut self, name: &str) {
        match name {
            "cl_khr_fp64" | "__opencl_c_fp64" => self.fp64 = true,
            "cl_khr_fp16" => self.fp16 = true,
            "__IMAGE_SUPPORT__" | "__opencl_c_images" => self.images = true,
            _ if name.starts_with("cl_") || name.starts_with("__opencl_c_") => {
                insert_sorted(&mut self.extensions, name);
            }
            _ => {}
        }
    }
}
