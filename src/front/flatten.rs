//! Writes a program as one text that means the same on every driver.
//!
//! Every conditional and macro stays for the driver to decide. Only what needs files is replaced.

use super::preprocess::{Edit, Inclusion, Origin, Preprocessed, quoted};
use super::source::{Directive, Keyword, Token};
use super::spacing::Observed;
use crate::interface::lines::PLACE_START;
use std::fmt::Write;

pub(super) struct Flat {
    pub(super) prelude: String,
    pub(super) text: String,
    /// The tokens of both, with only as much of their spacing and paths as the program can see.
    pub(super) canonical: String,
    observed: Observed,
}

pub(super) fn flatten(output: &Preprocessed<'_>) -> Flat {
    let mut flat = Flat {
        prelude: String::new(),
        text: String::new(),
        canonical: String::new(),
        observed: Observed::by(output),
    };
    for root in &output.roots {
        let inclusion = &output.inclusions[*root];
        let mut writer = Writer::new(output, inclusion, &mut flat);
        match inclusion.origin {
            Origin::Input => writer.file(),
            Origin::Define => {
                for line in &inclusion.file.directives {
                    writer.canonical_directive(line);
                }
                flat.prelude += &inclusion.file.text;
            }
            _ => {}
        }
    }
    flat
}

/// Writes one inclusion.
struct Writer<'w, 'a> {
    output: &'w Preprocessed<'a>,
    inclusion: &'w Inclusion<'a>,
    flat: &'w mut Flat,
    /// The offset up to which the file has been written.
    written: u32,
    line_shift: i64,
    quoted_name: String,
}

impl<'w, 'a> Writer<'w, 'a> {
    fn new(output: &'w Preprocessed<'a>, inclusion: &'w Inclusion<'a>, flat: &'w mut Flat) -> Self {
        let quoted_name = quoted(&inclusion.name);
        Self {
            output,
            inclusion,
            flat,
            written: 0,
            line_shift: 0,
            quoted_name,
        }
    }

    fn file(&mut self) {
        let Inclusion {
            file, once, edits, ..
        } = self.inclusion;
        let once = once.map(|name| self.output.symbols.text(name));
        if let Some(name) = once {
            self.line(&format!("#ifndef {name}"));
        }
        self.resume(0);
        let mut token = 0;
        // A driver that skips a branch skips the `#line` in it, so the conditionals that are open
        // at an edit need another at each later branch.
        let (mut depth, mut edited_depth) = (0usize, 0);
        for (index, directive) in file.directives.iter().enumerate() {
            self.canonical_text(&file.tokens[token..directive.first]);
            token = directive.operands.end;
            depth += usize::from(matches!(directive.keyword, Keyword::If));
            let is_edited = match (edits.get(&index), &directive.keyword) {
                (Some(edit), _) => self.replace(directive, edit),
                (None, Keyword::Include | Keyword::IncludeNext) => {
                    let message = "this include was left out, since the build ruled it out";
                    self.replace(directive, &Edit::Fail(message.into()))
                }
                (None, Keyword::Once) => {
                    self.replace(directive, &Edit::Drop);
                    if let Some(name) = once {
                        self.line(&format!("#define {name}"));
                    }
                    true
                }
                (None, keyword) => {
                    self.canonical_directive(directive);
                    depth <= edited_depth
                        && matches!(keyword, Keyword::Elif | Keyword::Else | Keyword::Endif)
                }
            };
            depth -= usize::from(matches!(directive.keyword, Keyword::Endif));
            if is_edited {
                self.resume(directive.span.end);
                edited_depth = depth;
            }
        }
        self.canonical_text(&file.tokens[token..]);
        self.copy(file.text.len() as u32);
        if once.is_some() {
            self.line("#endif");
        }
    }

    /// Writes `edit` in place of a directive, and tells that line numbers are now off.
    fn replace(&mut self, directive: &Directive, edit: &Edit) -> bool {
        if let Edit::Mark(..) = edit {
            self.canonical_directive(directive);
            self.copy(directive.span.end);
        } else {
            self.copy(directive.span.start);
            self.written = directive.span.end;
        }
        self.edit(directive, edit);
        true
    }

    fn edit(&mut self, directive: &Directive, edit: &Edit) {
        match edit {
            Edit::Inline(index) => {
                let inclusion = &self.output.inclusions[*index];
                if inclusion.is_sample {
                    self.line(&format!("{PLACE_START}{}", inclusion.name));
                }
                Writer::new(self.output, inclusion, self.flat).file();
            }
            Edit::Drop => {}
            Edit::Fail(message) => {
                self.marker(directive.span.start);
                let _ = writeln!(self.flat.text, "#error {}", quoted(message));
                self.flat.canonical += "#error\n";
            }
            Edit::Choice(choices) => {
                self.line("#if 0");
                for (condition, edit) in choices {
                    self.line(&format!("#elif {condition}"));
                    self.edit(directive, edit);
                }
                self.line("#else");
                let message = "the build did not foresee the file that this include names";
                self.edit(directive, &Edit::Fail(message.into()));
                self.line("#endif");
            }
            Edit::Condition(condition) => {
                let word = if matches!(directive.keyword, Keyword::If) {
                    "if"
                } else {
                    "elif"
                };
                self.line(&format!("#{word} {condition}"));
            }
            Edit::Mark(name, number) => {
                self.line(&format!("#undef {name}\n#define {name} {number}"))
            }
            Edit::Line(shift, name) => (self.line_shift, self.quoted_name) = (*shift, name.clone()),
        }
    }

    fn copy(&mut self, end: u32) {
        if self.written < end {
            self.inclusion
                .file
                .copy(self.written..end, &mut self.flat.text);
            self.written = end;
        }
    }

    /// Writes the file up to the line at `offset`, and tells the driver that this line is next.
    fn resume(&mut self, offset: u32) {
        self.copy(offset);
        if (offset as usize) < self.inclusion.file.text.len() {
            self.marker(offset);
        }
    }

    fn marker(&mut self, offset: u32) {
        let file = self.inclusion.file;
        // Lines that hold only a backslash are copied after the marker.
        let spliced = file
            .splices
            .iter()
            .skip(file.splices.partition_point(|at| *at < offset));
        let spliced = spliced.take_while(|at| **at == offset).count() as i64;
        let line = i64::from(file.line(offset)) - spliced + self.line_shift;
        let _ = writeln!(self.flat.text, "#line {} {}", line.max(1), self.quoted_name);
    }

    /// Writes a line of our own.
    fn line(&mut self, text: &str) {
        let _ = writeln!(self.flat.text, "{text}");
        let _ = writeln!(self.flat.canonical, "{text}");
    }

    fn canonical_directive(&mut self, directive: &Directive) {
        let tokens = &self.inclusion.file.tokens[directive.first..directive.operands.end];
        let canonical = &mut self.flat.canonical;
        if let Keyword::Define(definition) = &directive.keyword
            && let Ok(definition) = &**definition
        {
            // The one place where a space always changes the meaning of a line.
            canonical.push(if definition.parameters.is_some() {
                '('
            } else {
                ' '
            });
        }
        for token in tokens {
            canonical.push_str(self.output.symbols.text(token.symbol));
            canonical.push(' ');
        }
        canonical.push('\n');
        self.canonical_places(tokens);
    }

    fn canonical_text(&mut self, tokens: &[Token]) {
        let canonical = &mut self.flat.canonical;
        for token in tokens {
            match u8::try_from(token.symbol) {
                Ok(code @ ..128) => canonical.push(code as char),
                _ => canonical.push_str(self.output.symbols.text(token.symbol)),
            }
            canonical.push('\n');
        }
        self.canonical_places(tokens);
    }

    /// Writes what the program can see of where these tokens stand.
    fn canonical_places(&mut self, tokens: &[Token]) {
        let (canonical, observed) = (&mut self.flat.canonical, &self.flat.observed);
        if *observed == Observed::default() || tokens.is_empty() {
            return;
        }
        let file = self.inclusion.file;
        canonical.push('@');
        if observed.file_names {
            canonical.push_str(&self.quoted_name);
        }
        for token in tokens {
            if observed.lines {
                let _ = write!(canonical, ",{}", file.line(token.offset));
            }
            if observed.columns {
                let _ = write!(canonical, ":{}", file.column(token.offset));
            }
            if observed.spaces {
                canonical.push(if token.spaced { ' ' } else { '+' });
                // This tells a digraph from the token that it stands for.
                canonical.push(file.text.as_bytes()[token.offset as usize].into());
            }
        }
        canonical.push('\n');
    }
}
