//! One source file, lexed.

use super::decode::{decode, logical_lines};
use super::definition::Flaw;
use super::{Directive, Keyword, Symbol, Symbols, Token, directive, lexer};
use crate::front::diagnostic::Location;
use crate::front::limits;
use crate::sys::sort_by;
use std::path::{Path, PathBuf};
use std::{fs, io, ops::Range, sync::OnceLock};

pub(crate) struct File {
    /// Its real path, which tells when two includes mean one file.
    pub(crate) identity: Option<PathBuf>,
    pub(crate) tokens: Vec<Token>,
    pub(crate) directives: Vec<Directive>,
    /// What is wrong with it under any macros.
    pub(crate) flaws: Vec<Flaw>,
    /// The macro that guards all of it.
    pub(crate) guard: Option<Symbol>,
    pub(crate) has_pragma_once: bool,
    pub(crate) text: String,
    /// The offsets at which a backslash and a line feed were taken out of `text`.
    pub(crate) splices: Vec<u32>,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        within_limit(metadata.len())?;
        fs::read(path)
    }

    pub(crate) fn from_bytes(real: PathBuf, bytes: &[u8], symbols: &Symbols) -> io::Result<Self> {
        let mut file = Self::from_text(&decode(bytes), symbols)?;
        file.identity = Some(real);
        Ok(file)
    }

    pub(crate) fn from_text(text: &str, symbols: &Symbols) -> io::Result<Self> {
        within_limit(text.len() as u64)?;
        if text.contains('\0') {
            let reason = "it has NUL bytes; save it as UTF-8, or as UTF-16 with a byte-order mark";
            return Err(io::Error::other(reason));
        }
        let (mut text, splices) = logical_lines(text);
        let mut lexed = lexer::lex(&text, symbols);
        for blank in lexed.odd_blanks.drain(..) {
            text.replace_range(blank.clone(), &" ".repeat(blank.len()));
        }
        let mut flaws = Vec::new();
        if let Some(offset) = lexed.unclosed_comment {
            flaws.push((offset, "this comment is never closed"));
        }
        let directives = directive::read(&lexed, symbols, &mut flaws);
        let mut tokens = lexed.tokens;
        tokens.shrink_to_fit();
        let guard = directives.first().and_then(|test| {
            let whole = test.first == 0 && directives[test.next].operands.end == tokens.len();
            test.guard.filter(|_| whole)
        });
        Ok(Self {
            identity: None,
            has_pragma_once: directives
                .iter()
                .any(|d| matches!(d.keyword, Keyword::Once)),
            tokens,
            directives,
            flaws,
            guard,
            text,
            splices,
            line_starts: OnceLock::new(),
        })
    }

    pub(crate) fn is_one_line(&self) -> bool {
        self.line_starts().len() == 2
    }

    pub(crate) fn operands(&self, directive: &Directive) -> &[Token] {
        &self.tokens[directive.operands.clone()]
    }

    /// The index of the token that starts at `offset`.
    pub(crate) fn token_at(&self, offset: u32) -> Option<usize> {
        self.tokens
            .binary_search_by_key(&offset, |token| token.offset)
            .ok()
    }

    /// The line that `offset` is on, counted from 1.
    pub(crate) fn line(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|start| *start <= offset) as u32
    }

    /// The bytes between the start of its line and `offset`.
    pub(crate) fn column(&self, offset: u32) -> u32 {
        offset - self.line_starts()[self.line(offset) as usize - 1]
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            starts.extend(self.text.match_indices('\n').map(|(at, _)| at as u32 + 1));
            if !self.splices.is_empty() {
                starts.extend(&self.splices);
                sort_by(&mut starts, Ord::cmp);
            }
            starts
        })
    }

    /// Appends a stretch of the file with its lines as they were written.
    pub(crate) fn copy(&self, span: Range<u32>, out: &mut String) {
        let mut from = span.start as usize;
        let first = self.splices.partition_point(|splice| *splice < span.start);
        for splice in self.splices[first..]
            .iter()
            .take_while(|at| **at < span.end)
        {
            out.push_str(&self.text[from..*splice as usize]);
            out.push_str("\\\n");
            from = *splice as usize;
        }
        out.push_str(&self.text[from..span.end as usize]);
    }

    /// The token at `offset`, with as much of its line as fits a terminal.
    pub(crate) fn place(&self, name: &str, offset: u32, symbols: &Symbols) -> Location {
        const CONTEXT: usize = 100;
        // A macro call that spans an `#include` mixes the offsets of two files.
        let is_inside = self
            .text
            .get(offset as usize..)
            .is_some_and(|rest| !rest.is_empty());
        let offset = if is_inside { offset } else { 0 };
        let line = self.line(offset);
        let starts = self.line_starts();
        let end = starts
            .get(line as usize)
            .map_or(self.text.len(), |end| *end as usize);
        let before = &self.text[starts[line as usize - 1] as usize..offset as usize];
        let mut rest = self.text[offset as usize..end].trim_end().chars();
        let token = self.token_at(offset).map(|index| self.tokens[index]);
        let width = token.map_or(1, |token| symbols.text(token.symbol).chars().count());
        let column = before.chars().count();
        Location {
            file: name.to_owned(),
            line,
            column: column as u32 + 1,
            excerpt: [
                before
                    .chars()
                    .skip(column.saturating_sub(CONTEXT))
                    .collect(),
                rest.by_ref().take(width.min(CONTEXT)).collect(),
                rest.take(CONTEXT).collect(),
            ],
        }
    }
}

fn within_limit(bytes: u64) -> io::Result<()> {
    if bytes > limits::TEXT_BYTES as u64 {
        let limit = limits::TEXT_BYTES >> 20;
        return Err(io::Error::other(format!(
            "it is over the limit of {limit} MiB"
        )));
    }
    Ok(())
}
