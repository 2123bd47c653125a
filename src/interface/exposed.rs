//! Device functions that tests call through a kernel of clforge's own.

/// A function of the source, and the kernel that calls it once for each work-item.
///
/// That kernel has a buffer for each parameter, and then one for the results.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Exposed {
    pub(crate) name: String,
    /// The comment above it, without comment markers.
    pub(crate) doc: String,
    pub(crate) parameters: Vec<ExposedParameter>,
    pub(crate) returns_bool: bool,
    /// The kernel's source.
    pub(crate) kernel: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ExposedParameter {
    pub(crate) name: String,
    pub(crate) passing: Passing,
}

/// How a test gives an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Passing {
    /// A value for each call. The buffer has a `bool` as a byte.
    Value { is_bool: bool },
    /// Private or local memory for each call. With no declared length, the test chooses one.
    Own { is_const: bool, length: Option<u64> },
    /// Global or constant memory, which all calls share.
    Shared { is_const: bool },
}

impl Exposed {
    pub(crate) fn kernel_name(function: &str) -> String {
        format!("clforge_exposed_{function}")
    }

    /// The run-time define that has the number of elements behind a pointer.
    pub(crate) fn length_name(function: &str, parameter: usize) -> String {
        format!("CLFORGE_LENGTH_{function}_{parameter}")
    }
}
