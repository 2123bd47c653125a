//! Names from the source as Rust identifiers. A name is kept as it is wherever Rust allows.

use std::collections::HashSet;

/// The keywords of all editions, which are written as raw identifiers. Sorted.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// A scope in which no two identifiers are the same.
#[derive(Clone, Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    /// A scope in which these names, separated by spaces, are taken.
    pub(super) fn reserving(names: &str) -> Self {
        let mut scope = Self::default();
        names.split_whitespace().for_each(|it| scope.reserve(it));
        scope
    }

    /// Marks an identifier as taken.
    pub(super) fn reserve(&mut self, ident: &str) {
        self.0.insert(bare(ident).to_owned());
    }

    /// Takes the identifier nearest to `name`, adding underscores until it is free.
    pub(super) fn claim(&mut self, name: &str) -> String {
        self.claim_beside(name, &Self::default())
    }

    /// As [`Names::claim`], also avoiding the names of an `outer` scope.
    pub(super) fn claim_beside(&mut self, name: &str, outer: &Self) -> String {
        let legal = |c| {
            if unicode_ident::is_xid_continue(c) {
                c
            } else {
                '_'
            }
        };
        let mut ident: String = name.chars().map(legal).collect();
        if !ident.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
            ident.insert(0, '_');
        }
        // The first five have no raw form.
        while matches!(&*ident, "_" | "self" | "Self" | "super" | "crate")
            || self.0.contains(&ident)
            || outer.0.contains(&ident)
        {
            ident.push('_');
        }
        self.0.insert(ident.clone());
        match KEYWORDS.binary_search(&&*ident) {
            Ok(_) => format!("r#{ident}"),
            Err(_) => ident,
        }
    }
}

/// An identifier without its `r#`.
pub(super) fn bare(ident: &str) -> &str {
    ident.trim_start_matches("r#")
}
