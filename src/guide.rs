//! The manual. Start with the [`tutorial`].

/// Markdown takes a label's first definition, so these overrule a page's own, which name files.
macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = concat!(
            include_str!("../docs/links.txt"),
            "\n",
            include_str!(concat!("../docs/", stringify!($page), ".md"))
        )]
        pub mod $page {}
    )*};
}

pages! {
    bindings commands compiling glossary gpus language libraries linking loading moving platforms
    profiling queue specialising teams testing troubleshooting tutorial variables
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}
