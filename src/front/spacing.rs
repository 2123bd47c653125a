//! Whether a program can see its own line numbers, spacing or file names.
//!
//! Most cannot, so their content hash ignores those. One that can see them on any device, under any
//! branch, has them counted for every token: which tokens a macro call ends up reading is not known
//! for the branches that the profile does not take.

use super::preprocess::Preprocessed;
use super::source::{Keyword, Kind, Symbol, SymbolMap, Token};
use std::collections::HashMap;

/// What a program's code can depend on, beyond its tokens.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Observed {
    pub(super) lines: bool,
    pub(super) columns: bool,
    pub(super) file_names: bool,
    /// Whether tokens have white space between them, which `#` puts in its string.
    pub(super) spaces: bool,
}

const NOTHING: Observed = Observed {
    lines: false,
    columns: false,
    file_names: false,
    spaces: false,
};

const SPACES: Observed = Observed {
    spaces: true,
    ..NOTHING
};

#[rustfmt::skip]
const BUILT_INS: [(&str, Observed); 7] = [
    ("__LINE__", Observed { lines: true, ..NOTHING }),
    ("__builtin_LINE", Observed { lines: true, ..NOTHING }),
    ("__builtin_COLUMN", Observed { lines: true, columns: true, ..NOTHING }),
    ("__FILE__", Observed { file_names: true, ..NOTHING }),
    ("__FILE_NAME__", Observed { file_names: true, ..NOTHING }),
    ("__builtin_FILE", Observed { file_names: true, ..NOTHING }),
    ("__builtin_FILE_NAME", Observed { file_names: true, ..NOTHING }),
];

impl Observed {
    pub(super) fn by(output: &Preprocessed<'_>) -> Self {
        let (names, observers) = observers(output);
        let mut observed = NOTHING;
        let mut scan = |tokens: &[Token]| {
            for (_, more) in observers.occurrences(tokens) {
                observed = observed.and(more);
            }
        };
        for file in output.files() {
            let mut start = 0;
            for directive in &file.directives {
                scan(&file.tokens[start..directive.first]);
                start = directive.operands.end;
                // Includes are resolved by the build, so their macros are not the driver's.
                let is_expanded = directive.wants_defined.is_none()
                    && matches!(
                        directive.keyword,
                        Keyword::If | Keyword::Elif | Keyword::Line | Keyword::Pragma
                    );
                if is_expanded {
                    scan(file.operands(directive));
                }
            }
            scan(&file.tokens[start..]);
        }
        let pasted = pasteable(output, &names).into_iter();
        pasted
            .filter_map(|name| observers.get(name))
            .fold(observed, Self::and)
    }

    fn and(self, other: Self) -> Self {
        Self {
            lines: self.lines | other.lines,
            columns: self.columns | other.columns,
            file_names: self.file_names | other.file_names,
            spaces: self.spaces | other.spaces,
        }
    }
}

/// The names that observe something, by themselves or through any definition in any branch.
fn observers(output: &Preprocessed<'_>) -> (Vec<Symbol>, SymbolMap<Observed>) {
    let built_ins = BUILT_INS.map(|(name, observed)| (output.symbols.intern(name), observed));
    let mut pending = Vec::from(built_ins);
    let mut users = HashMap::<Symbol, Vec<Symbol>>::new();
    for definition in output.macros.definitions.iter() {
        let name = definition.text.name.symbol;
        for token in &definition.text.body {
            match token.kind {
                Kind::Name => users.entry(token.symbol).or_default().push(name),
                Kind::Stringify => pending.push((name, SPACES)),
                _ => {}
            }
        }
    }
    let (mut names, mut observers) = (Vec::new(), SymbolMap::<Observed>::new());
    while let Some((name, more)) = pending.pop() {
        let before = observers.get(name);
        let now = more.and(before.unwrap_or_default());
        if before.is_none() {
            names.push(name);
        }
        if before != Some(now) {
            observers.insert(name, now);
            let users = users.get(&name).into_iter().flatten();
            pending.extend(users.map(|&user| (user, now)));
        }
    }
    (names, observers)
}

/// Those of `names` that `##` might spell, since one token starts them and another ends them.
fn pasteable(output: &Preprocessed<'_>, names: &[Symbol]) -> Vec<Symbol> {
    /// A longer name is taken to be pasteable, so that the work stays linear.
    const LONGEST: usize = 256;
    let mut definitions = output.macros.definitions.iter();
    if !definitions.any(|it| it.text.body.iter().any(|token| token.kind == Kind::Paste)) {
        return Vec::new();
    }
    let mut present = SymbolMap::new();
    for file in output.files() {
        for token in &file.tokens {
            present.insert(token.symbol, ());
        }
    }
    let has = |part: &str| {
        let symbol = output.symbols.find(part);
        symbol.is_some_and(|it| present.get(it).is_some())
    };
    let is_pasteable = |name: &Symbol| {
        let text = output.symbols.text(*name);
        let cuts = || text.char_indices().skip(1).map(|(at, _)| at);
        text.len() > LONGEST
            || (cuts().any(|at| has(&text[..at])) && cuts().any(|at| has(&text[at..])))
    };
    names.iter().copied().filter(is_pasteable).collect()
}
