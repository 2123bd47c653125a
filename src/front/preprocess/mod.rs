//! A C preprocessor that records which results depend on device macros.
//!
//! It makes the tokens that a compiler would see under the profile, the device that bindings are
//! made for. Each token and macro has a [`DependsOn`], which says whether another device, or a `-D`
//! option at load time, could see something else.
//!
//! A branch that the profile skips, but that some device or option could take, gets a *trial*: its
//! directives are carried out, its other text is skipped, and the macro table is then put back. Two
//! things outlast a trial. The files that it included are inlined for drivers, and each macro that
//! it touched now depends on what its condition does.
//!
//! ```c
//! #define TILE 8
//! #ifdef __NV_CL_C_VERSION
//! #include "nvidia.h"
//! #undef TILE
//! #define TILE 32
//! #endif
//! ```
//!
//! The profile has no `__NV_CL_C_VERSION`, so the branch gets a trial. Afterwards `TILE` is 8 again,
//! but depends on the device and so is not exported, and `nvidia.h` is in the text for drivers.

mod builtin;
mod conditional;
mod expand;
mod include;
mod macros;
mod output;
mod paths;
mod places;
mod pragma;
mod substitute;

pub(super) use conditional::value_in_condition;
pub(super) use output::{Edit, Inclusion, Origin, Preprocessed, Skipped};
pub(super) use paths::{Search, quoted};

use super::source::{
    DependsOn, Directive, File, FileCache, Keyword, Kind, Macro, Symbol, Symbols, Token,
};
use super::table::{DefinitionId, Id, InclusionId};
use super::{Diagnostic, limits};
use crate::interface::is_typed_number;
use conditional::Conditional;
use macros::Meaning;

pub(super) struct Preprocessor<'a> {
    file_cache: &'a FileCache,
    symbols: &'a Symbols,
    search: &'a Search,
    /// Keeps the files that belong to this program alone.
    files: &'a boxcar::Vec<File>,
    /// The name and sample of each place, and of each again with a `;` after both.
    places: Vec<(String, &'a File)>,
    out: Preprocessed<'a>,
    frames: Vec<Frame<'a>>,
    conditionals: Vec<Conditional>,
    /// Tokens to read before the file's, last first.
    pending: Vec<Token>,
    /// Buffers to use again.
    spare_calls: Vec<substitute::Call>,
    /// Macro calls whose arguments are being expanded.
    call_depth: usize,
    /// Whether something with a space before it has just expanded to nothing.
    is_space_owed: bool,
    /// The tokens left to the program, and to the macro use at hand.
    fuel: usize,
    expansion_fuel: usize,
    /// While this is not 0, what is read has no bearing on the profile, so it is not reported.
    muted: usize,
    /// For each open trial, whether a device can take its branch with no option.
    trials: Vec<bool>,

    /// What was noted while expanding the current directive.
    expansion: ExpansionInfo,
    pragmas: pragma::Pragmas,
    includes: include::Includes<'a>,
    counter: u32,
    /// The build's defines whose values are numbers with a suffix or a cast.
    typed_defines: Vec<&'a Macro>,
}

/// A file that is being read.
struct Frame<'a> {
    file: &'a File,
    inclusion: InclusionId,
    /// The next token, and the next directive.
    token: usize,
    directive: usize,
    /// What `#line` has added to line numbers, and the name that it has set.
    line_shift: i64,
    quoted_name: String,
    /// Whether a group of the macro table ends with this file.
    closes_group: bool,
}

#[derive(Default)]
struct ExpansionInfo {
    is_in_directive: bool,
    /// Whether it has an operator such as `__has_builtin`.
    asks_compiler: bool,
    /// The macros whose definitions are not the same everywhere.
    uncertain: Vec<Symbol>,
    /// What the macros that expanded to nothing depend on, since no token carries that.
    vanished: DependsOn,
    /// The values of operators that would give others once includes are inlined, by offset.
    frozen: Vec<(u32, Symbol)>,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(
        file_cache: &'a FileCache,
        search: &'a Search,
        files: &'a boxcar::Vec<File>,
    ) -> Self {
        let mut preprocessor = Self {
            file_cache,
            symbols: &file_cache.symbols,
            search,
            files,
            places: Vec::new(),
            out: Preprocessed::new(&file_cache.symbols),
            frames: Vec::new(),
            conditionals: Vec::new(),
            pending: Vec::new(),
            spare_calls: Vec::new(),
            call_depth: 0,
            is_space_owed: false,
            fuel: limits::PROGRAM_TOKENS,
            expansion_fuel: 0,
            muted: 0,
            trials: Vec::new(),

            expansion: ExpansionInfo::default(),
            pragmas: pragma::Pragmas::default(),
            includes: include::Includes::default(),
            counter: 0,
            typed_defines: Vec::new(),
        };
        preprocessor.define_builtins();
        preprocessor
    }

    /// Notes that whether a macro is defined is decided at load time.
    pub(super) fn may_be_absent(&mut self, name: &str) {
        let symbol = self.symbols.intern(name);
        let meaning = match self.out.macros.state(symbol).meaning {
            Meaning::Unknown => Meaning::Undefined,
            meaning => meaning,
        };
        self.out.macros.change(symbol, meaning, DependsOn::Device);
        self.out.optional_defines.push(name.to_owned());
    }

    /// Reads a file that no other includes.
    pub(super) fn read(&mut self, inclusion: Inclusion<'a>) {
        if let Edit::Inline(index) = self.enter(inclusion) {
            self.out.roots.push(index);
        }
        while !self.frames.is_empty() && !self.out.is_halted {
            if self.pending.is_empty() {
                self.copy_plain_text();
                self.expansion_fuel = limits::EXPANSION_TOKENS;
            }
            let token = self.next();
            if token.is_end() {
                self.leave();
            } else if let Some(token) = self.expand(token) {
                if matches!(token.kind, Kind::Stray) {
                    self.report_stray(token);
                } else {
                    self.out.tokens.push(token);
                }
            }
        }
    }

    /// Ends the program's tokens, and puts after them those of each macro that may be a constant.
    pub(super) fn finish(mut self) -> Preprocessed<'a> {
        /// A macro that needs more is no mere number.
        const CONSTANT_TOKENS: usize = 2000;
        self.out.end = self.out.tokens.len();
        self.out.tokens.push(Token::end(0));
        if self.out.is_halted {
            return self.out;
        }
        self.muted += 1;
        self.out.macros.mark_redefined();
        self.note_hidden_packing();
        for index in self.out.macros.definitions.ids() {
            let definition = &self.out.macros.definitions[index];
            let (text, name) = (definition.text, &definition.text.name);
            let origin = self.out.inclusions[definition.inclusion].origin;
            let is_current = self.out.macros.state(name.symbol).meaning == Meaning::Defined(index);
            let is_users = matches!(origin, Origin::Define | Origin::Input | Origin::Header);
            if is_current && is_users && text.parameters.is_none() && !text.body.is_empty() {
                self.fuel = CONSTANT_TOKENS;
                let tokens = self.expand_operands(&[*name], false);
                if !std::mem::take(&mut self.out.is_halted)
                    && self.expansion.vanished == DependsOn::Nothing
                {
                    self.out.constants.push((index, self.out.tokens.len()));
                    self.out.tokens.extend(tokens);
                    self.out.tokens.push(Token::end(0));
                }
            }
        }
        self.out
    }

    /// Most tokens name no macro, and are copied in bulk.
    fn copy_plain_text(&mut self) {
        let Some(frame) = self.frames.last_mut() else {
            return;
        };
        let text = frame.text();
        let count = self.out.macros.plain_prefix(text);
        self.out.tokens.extend_from_slice(&text[..count]);
        frame.token += count;
        self.fuel = self.fuel.saturating_sub(count);
    }

    /// The next token, unexpanded. Directives on the way to it are carried out.
    fn next(&mut self) -> Token {
        while let Some(token) = self.pending.pop() {
            match token.kind {
                Kind::EndOfMacro => {
                    self.out.macros.definitions[DefinitionId::new(token.symbol as usize)]
                        .is_active = false
                }
                _ => return token,
            }
        }
        while let Some(frame) = self.frames.last_mut().filter(|_| !self.out.is_halted) {
            let is_trial = self.out.macros.is_on_trial();
            if let (false, [token, ..]) = (is_trial, frame.text()) {
                frame.token += 1;
                return *token;
            }
            if !is_trial && frame.directive == frame.file.directives.len() {
                break;
            }
            self.step();
        }
        Token::end(0)
    }

    /// Carries out the next directive of the current file, or leaves the file if it has none.
    fn step(&mut self) {
        if !self.trials.is_empty() {
            self.note_skipped_text();
        }
        let frame = self.frame();
        let (file, index) = (frame.file, frame.directive);
        let Some(directive) = file.directives.get(index) else {
            return self.leave();
        };
        frame.directive += 1;
        frame.token = directive.operands.end;
        let offset = directive.span.start;
        let operands = file.operands(directive);
        self.expansion_fuel = limits::EXPANSION_TOKENS;
        self.spend(operands.len() + 1, offset);
        match &directive.keyword {
            Keyword::If | Keyword::Elif | Keyword::Else | Keyword::Endif => self.branch(index),
            Keyword::Define(definition) => match &**definition {
                Ok(definition) => self.define(definition, index),
                Err((offset, flaw)) => self.error(*offset, *flaw),
            },
            Keyword::Undef => match operands {
                [name, ..] if name.is_name() => {
                    self.out.macros.set(name.symbol, Meaning::Undefined)
                }
                _ => self.error(offset, "`#undef` needs a name"),
            },
            Keyword::Include | Keyword::IncludeNext => self.include(index),
            Keyword::Line => self.line(directive, index),
            Keyword::Error => self.error_directive(operands, offset),
            Keyword::Warning => {
                self.report(offset, Diagnostic::warning(self.symbols.spell(operands)))
            }
            Keyword::Once => self.pragma_once(),
            Keyword::Pragma => self.pragma(operands),
            Keyword::Ignored => {}
            Keyword::Unknown => {
                let name = file.tokens[directive.first + 1];
                let message = format!("`#{}` is not a directive", self.symbols.text(name.symbol));
                self.error(name.offset, message);
            }
        }
        self.start_run();
    }

    fn define(&mut self, text: &'a Macro, directive: usize) {
        let inclusion = self.frame().inclusion;
        let name = text.name;
        if let Meaning::Defined(earlier) = self.out.macros.state(name.symbol).meaning {
            let earlier = &self.out.macros.definitions[earlier];
            let origin = self.out.inclusions[earlier.inclusion].origin;
            if origin == Origin::RuntimeDefine
                || (origin == Origin::Define && !earlier.text.is_same_as(text))
            {
                let word = self.symbols.text(name.symbol);
                let warning =
                    Diagnostic::warning(format!("this replaces the value given for `{word}`"))
                        .help(format!(
                            "to make it a default, put it under `#ifndef {word}`"
                        ));
                self.report(name.offset, warning);
            }
        }
        let origin = self.out.inclusions[inclusion].origin;
        if matches!(origin, Origin::Define | Origin::RuntimeDefine)
            && text.parameters.is_none()
            && is_typed_number(&self.symbols.spell(&text.body))
        {
            self.typed_defines.push(text);
        }
        let (presence, value) = match origin {
            Origin::Profile => super::profile::reliability(self.symbols.text(name.symbol)),
            Origin::Option => (DependsOn::LoadOption, DependsOn::LoadOption),
            Origin::RuntimeDefine => (DependsOn::Nothing, DependsOn::Device),
            Origin::Define | Origin::Input | Origin::Header => {
                (DependsOn::Nothing, DependsOn::Nothing)
            }
        };
        self.out
            .macros
            .define(text, inclusion, directive, presence, value);
    }

    fn line(&mut self, directive: &Directive, index: usize) {
        let file = self.frame().file;
        let operands = self.expand_operands(file.operands(directive), false);
        let text = |token: &Token| self.symbols.text(token.symbol);
        let Some(number) = operands
            .first()
            .and_then(|token| text(token).parse::<u32>().ok())
        else {
            return self.error(directive.span.start, "`#line` needs a line number");
        };
        let name = operands
            .get(1)
            .filter(|token| token.kind == Kind::String)
            .map(text);
        let shift = i64::from(number) - i64::from(file.line(directive.span.end));
        let is_trial = self.out.macros.is_on_trial() && !self.conditionals.is_empty();
        let frame = self.frame();
        if !is_trial {
            frame.line_shift = shift;
            frame.quoted_name = name.map_or(frame.quoted_name.clone(), str::to_owned);
            let edit = Edit::Line(shift, frame.quoted_name.clone());
            self.edit(index, edit);
        }
    }

    fn error_directive(&mut self, operands: &[Token], offset: u32) {
        let mut error = Diagnostic::error(format!("#error {}", self.symbols.spell(operands)));
        if self.muted == 0 && self.out.macros.depends_on() == DependsOn::Device {
            for (term, _) in self.out.condition(self.out.macros.group) {
                self.out.refusals += &format!("{term}\n");
            }
            error = error.note(
                "bindings are made for a little-endian device with fp64 and images and no \
                 vendor macros, and with the run-time defines' sample values",
            );
        }
        self.report(offset, error);
    }

    fn report_stray(&mut self, token: Token) {
        let text = self.symbols.text(token.symbol);
        let error = if text.contains(['"', '\'']) {
            Diagnostic::error("this literal is not closed on its line")
        } else if text == "\u{fffd}" {
            Diagnostic::error("this byte is not UTF-8").help("remove it, or save the file as UTF-8")
        } else {
            let code = text.chars().next().map_or(0, u32::from);
            Diagnostic::error(format!(
                "`{text}` (U+{code:04X}) has no meaning in OpenCL C"
            ))
        };
        self.report(token.offset, error);
    }

    fn frame(&mut self) -> &mut Frame<'a> {
        self.frames
            .last_mut()
            .expect("directives are read from an open file")
    }

    /// Notes what the flattened text must have in place of a directive of the current file.
    fn edit(&mut self, directive: usize, edit: Edit) {
        let inclusion = self.frame().inclusion;
        self.out.inclusions[inclusion].edits.insert(directive, edit);
    }

    /// Notes where the tokens from here on come from.
    fn start_run(&mut self) {
        if let (Some(frame), false) = (self.frames.last(), self.out.macros.is_on_trial()) {
            self.out.start_run(frame.inclusion, self.pragmas.packing);
        }
    }

    fn report(&mut self, offset: u32, diagnostic: Diagnostic) {
        if self.muted == 0 && !self.out.is_halted {
            self.report_always(offset, diagnostic);
        }
    }

    fn error(&mut self, offset: u32, message: impl Into<String>) {
        self.report(offset, Diagnostic::error(message));
    }

    fn report_always(&mut self, offset: u32, diagnostic: Diagnostic) {
        if let Some(frame) = self.frames.last() {
            self.out.report(frame.inclusion, offset, diagnostic);
        }
    }

    /// Stops at a limit.
    fn halt(&mut self, offset: u32, diagnostic: Diagnostic) {
        if !self.out.is_halted && !self.frames.is_empty() {
            self.out.is_partial = true;
            self.report_always(offset, diagnostic);
        }
        self.out.is_halted = true;
        while !self.pending.is_empty() {
            self.next();
        }
    }

    /// Counts work against the limits, and tells whether to go on.
    fn spend(&mut self, tokens: usize, offset: u32) -> bool {
        if tokens <= self.fuel && tokens <= self.expansion_fuel {
            self.fuel -= tokens;
            self.expansion_fuel -= tokens;
        } else {
            let (what, limit) = if tokens > self.fuel {
                ("the program", limits::PROGRAM_TOKENS)
            } else {
                ("this macro", limits::EXPANSION_TOKENS)
            };
            let message = format!("{what} expands to more than the limit of {limit} tokens");
            self.halt(offset, Diagnostic::error(message));
        }
        !self.out.is_halted
    }
}

impl<'a> Frame<'a> {
    /// The tokens up to the next directive.
    fn text(&self) -> &'a [Token] {
        let file = self.file;
        let end = match file.directives.get(self.directive) {
            Some(directive) => directive.first,
            None => file.tokens.len(),
        };
        &file.tokens[self.token..end]
    }
}
