//! `#include`: entering and leaving files, and reading each no more often than some device would.

use super::paths::{Header, Miss};
use super::{Edit, Frame, Inclusion, Origin, Preprocessor, macros::Meaning, quoted};
use crate::front::source::{DependsOn, Keyword, Kind, Symbol, Token, symbol};
use crate::front::{Diagnostic, limits};
use std::{collections::HashMap, path::Path};

/// How often one program's dead branches may include a file from within itself. Nothing tells
/// where a recursion that depends on a run-time define ends.
const TRIED_RECURSIONS: usize = 64;

/// About how many tokens cost as much as numbering one definition.
const MARK_COST: usize = 16;

#[derive(Default)]
pub(super) struct Includes<'a> {
    /// The macros that stand in for `#pragma once`, by the file's real path.
    once: HashMap<&'a Path, Symbol>,
    tried_recursions: usize,
    bytes: usize,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn include(&mut self, index: usize) {
        let (file, inclusion) = (self.frame().file, self.frame().inclusion);
        let directive = &file.directives[index];
        let written = file.operands(directive);
        let offset = written
            .first()
            .map_or(directive.span.start, |token| token.offset);
        let is_next = matches!(directive.keyword, Keyword::IncludeNext);
        let edit = if self.header_name(written).is_some() {
            self.include_named(written, is_next, offset)
        } else {
            self.include_computed(written, is_next, offset)
        };
        self.out.inclusions[inclusion].edits.insert(index, edit);
    }

    /// The name that these tokens give, and whether it is in quotes.
    pub(super) fn header_name(&self, tokens: &[Token]) -> Option<(String, bool)> {
        let (first, rest) = tokens.split_first()?;
        let (name, is_quoted) = match first.kind {
            Kind::String => {
                let text = self.symbols.text(first.symbol);
                (text.strip_prefix('"')?.strip_suffix('"')?.to_owned(), true)
            }
            _ if first.symbol == symbol::LESS => {
                let end = rest
                    .iter()
                    .position(|token| token.symbol == symbol::GREATER)?;
                (self.symbols.spell(&rest[..end]), false)
            }
            _ => return None,
        };
        Some((name.replace('\\', "/"), is_quoted))
    }

    pub(super) fn has_include(&mut self, operand: &[Token], offset: u32) -> bool {
        if self.header_name(operand).is_none() {
            self.error(offset, NO_NAME);
        }
        self.find(operand, false).is_ok()
    }

    fn find(&mut self, operands: &[Token], is_next: bool) -> Result<Inclusion<'a>, Miss> {
        let Some((mut name, is_quoted)) = self.header_name(operands) else {
            return Err(Miss {
                message: NO_NAME.into(),
                help: None,
                searched: Vec::new(),
            });
        };
        if let Some(sample) = self.sample(&name) {
            return Ok(sample);
        }
        let from = self.frame().inclusion;
        let from = &self.out.inclusions[from];
        // `__FILE__` is relative to the root, which need not be searched.
        if name == from.name
            && from
                .file
                .token_at(operands[0].offset)
                .is_some_and(|at| from.file.tokens[at].is_name())
        {
            name = name.rsplit('/').next().unwrap_or_default().to_owned();
        }
        let header = Header {
            name,
            is_quoted,
            is_next,
        };
        self.search.find(self.file_cache, &header, from)
    }

    fn include_named(&mut self, operands: &[Token], is_next: bool, offset: u32) -> Edit {
        match self.find(operands, is_next) {
            Ok(mut inclusion) => {
                inclusion.parent = Some((self.frame().inclusion, offset));
                if inclusion.is_sample {
                    self.enter_sample(inclusion)
                } else {
                    self.enter(inclusion)
                }
            }
            Err(miss) => {
                let mut error = Diagnostic::error(&miss.message);
                if !miss.searched.is_empty() {
                    error = error.note(format!("looked in {}", miss.searched.join(", ")));
                }
                error.help = miss.help;
                self.out.is_partial |= self.muted == 0;
                self.report(offset, error);
                Edit::Fail(miss.message)
            }
        }
    }

    /// Includes the file that macros name. If one of them has other definitions in other
    /// branches, the text for drivers gets each file that it may name.
    fn include_computed(&mut self, written: &[Token], is_next: bool, offset: u32) -> Edit {
        let operands = self.expand_operands(written, false);
        let mut uncertain = std::mem::take(&mut self.expansion.uncertain);
        for name in &uncertain {
            if self.origin(*name) == Some(Origin::RuntimeDefine) {
                let word = self.symbols.text(*name);
                let message =
                    format!("which file this includes depends on the run-time define `{word}`");
                let help = "choose between plain includes with `#if`, or build variants";
                self.report(offset, Diagnostic::error(&message).help(help));
                return Edit::Fail(message);
            }
        }
        uncertain.retain(|name| self.origin(*name) != Some(Origin::Profile));
        let Some(&name) = uncertain.first() else {
            return self.include_named(&operands, is_next, offset);
        };
        let state = self.out.macros.state(name);
        let depends_on = self.out.macros.dependence_of(&state);
        let own_condition = self.identify(&uncertain);
        let mut choices = Vec::new();
        let mut candidate = state.latest;
        while let Some(index) = candidate.filter(|_| self.spend(written.len(), offset)) {
            candidate = self.out.macros.definitions[index].earlier;
            if state.meaning == Meaning::Defined(index) {
                continue;
            }
            self.out.macros.open_group(depends_on, None);
            let mark = self.begin_trial();
            self.out
                .macros
                .change(name, Meaning::Defined(index), depends_on);
            let operands = self.expand_operands(written, false);
            let uncertain = std::mem::take(&mut self.expansion.uncertain);
            let condition = self.identify(&uncertain);
            let depth = self.frames.len();
            choices.push((condition, self.include_named(&operands, is_next, offset)));
            self.read_down_to(depth);
            self.end_trial(mark);
            self.out.macros.close_group();
        }
        let depth = self.frames.len();
        self.out
            .macros
            .open_group(depends_on, self.out.macros.groups[state.group].test);
        let own = self.include_named(&operands, is_next, offset);
        choices.insert(0, (own_condition, own));
        self.close_group_with_file(depth);
        Edit::Choice(choices)
    }

    /// Ends the current group when the file at `depth` is left, or now if none was entered.
    pub(super) fn close_group_with_file(&mut self, depth: usize) {
        match self.frames.get_mut(depth) {
            Some(frame) => frame.closes_group = true,
            None => self.out.macros.close_group(),
        }
    }

    fn origin(&self, name: Symbol) -> Option<Origin> {
        let definition = self.out.macros.definition(name)?;
        Some(self.out.inclusions[definition.inclusion].origin)
    }

    /// A condition that holds where these macros have the definitions that they have now. To that
    /// end, each of their definitions gets a number in the text for drivers.
    fn identify(&mut self, names: &[Symbol]) -> String {
        let mut terms = vec!["1".to_owned()];
        for name in names {
            let state = self.out.macros.state(*name);
            let marker = format!("CLFORGE_DEFINITION_OF_{}", self.symbols.text(*name));
            let definitions = &self.out.macros.definitions;
            let history: Vec<_> =
                std::iter::successors(state.latest, |at| definitions[*at].earlier).collect();
            self.fuel = self.fuel.saturating_sub(MARK_COST * history.len());
            let mut current = 0;
            for (number, index) in (1..).zip(history.into_iter().rev()) {
                let inclusion = &mut self.out.inclusions[definitions[index].inclusion];
                if matches!(inclusion.origin, Origin::Input | Origin::Header) {
                    inclusion.edits.insert(
                        definitions[index].directive,
                        Edit::Mark(marker.clone(), number),
                    );
                    if state.meaning == Meaning::Defined(index) {
                        current = number;
                    }
                }
            }
            terms.push(format!("{marker} == {current}"));
        }
        terms.join(" && ")
    }

    /// Starts to read a file, unless every device has read it already.
    pub(super) fn enter(&mut self, mut inclusion: Inclusion<'a>) -> Edit {
        if !inclusion.is_sample && !self.places.is_empty() {
            inclusion.file = self.with_places(inclusion.file).unwrap_or(inclusion.file);
        }
        let file = inclusion.file;
        if let Some(identity) = &file.identity {
            if inclusion.origin == Origin::Header && self.muted == 0 {
                self.out.included.insert(identity.clone());
            }
            if file.has_pragma_once {
                let name = format!("CLFORGE_ONCE_{}", self.includes.once.len());
                let once = self.includes.once.entry(identity);
                inclusion.once = Some(*once.or_insert_with(|| self.symbols.intern(&name)));
            }
        }
        // The guards that stop the profile here, with their meanings.
        let mut stops = Vec::new();
        for name in file.guard.into_iter().chain(inclusion.once) {
            let state = self.out.macros.state(name);
            if matches!(state.meaning, Meaning::Defined(_) | Meaning::Builtin) {
                if self.out.macros.dependence_of(&state) == DependsOn::Nothing {
                    return Edit::Drop;
                }
                stops.push((name, state.meaning));
            }
        }
        if let Some(refusal) = self.refusal(&inclusion, !stops.is_empty()) {
            return refusal;
        }
        let (index, depth) = (self.out.inclusions.next_id(), self.frames.len());
        self.frames.push(Frame {
            file,
            inclusion: index,
            token: 0,
            directive: 0,
            line_shift: 0,
            quoted_name: quoted(&inclusion.name),
            closes_group: false,
        });
        self.out.inclusions.push(inclusion);
        if stops.is_empty() {
            for (offset, flaw) in &file.flaws {
                self.out.is_partial = true;
                self.error(*offset, *flaw);
            }
            self.start_run();
        } else {
            // A device that skipped the earlier reading reads the file here. Then all have.
            let mark = self.out.macros.begin_trial();
            self.trials.push(false);
            self.muted += 1;
            for (name, _) in &stops {
                self.out.macros.set(*name, Meaning::Undefined);
            }
            self.read_down_to(depth);
            self.end_trial(mark);
            for (name, meaning) in stops {
                self.out.macros.set(name, meaning);
            }
        }
        Edit::Inline(index)
    }

    /// What replaces the include of a file that must not be read, if this is one.
    fn refusal(&mut self, inclusion: &Inclusion<'a>, is_tried: bool) -> Option<Edit> {
        let Inclusion { file, name, .. } = inclusion;
        let is_cycle = self
            .frames
            .iter()
            .any(|frame| std::ptr::eq(frame.file, *file));
        if is_tried || self.out.macros.is_on_trial() {
            self.includes.tried_recursions += usize::from(is_cycle);
            if is_cycle && self.includes.tried_recursions > TRIED_RECURSIONS {
                return Some(Edit::Fail(format!("`{name}` includes itself too often")));
            }
            if let Some((offset, flaw)) = file.flaws.first() {
                return Some(Edit::Fail(format!("{name}:{}: {flaw}", file.line(*offset))));
            }
        }
        self.includes.bytes += file.text.len();
        let mut error = if self.frames.len() > limits::INCLUDE_DEPTH {
            Diagnostic::error(format!(
                "includes nest deeper than the limit of {}",
                limits::INCLUDE_DEPTH
            ))
        } else if self.out.inclusions.len() > limits::INCLUSIONS {
            Diagnostic::error(format!(
                "the program has more than the limit of {} includes",
                limits::INCLUSIONS
            ))
        } else if self.includes.bytes > limits::TEXT_BYTES && inclusion.parent.is_some() {
            let limit = limits::TEXT_BYTES >> 20;
            Diagnostic::error(format!(
                "with its includes, the program is over the limit of {limit} MiB"
            ))
        } else {
            return None;
        };
        if is_cycle {
            error = error.label(format!("`{}` includes itself", inclusion.shown));
        }
        let help = "put `#pragma once` or an include guard in the headers";
        self.halt(inclusion.parent?.1, error.help(help));
        Some(Edit::Drop)
    }

    /// Carries out the directives of a file on trial, until it is left.
    fn read_down_to(&mut self, depth: usize) {
        while self.frames.len() > depth && !self.out.is_halted {
            self.step();
        }
    }

    pub(super) fn leave(&mut self) {
        if self.frames.pop().is_some_and(|frame| frame.closes_group) {
            self.out.macros.close_group();
        }
        self.start_run();
    }

    pub(super) fn pragma_once(&mut self) {
        let inclusion = self.frame().inclusion;
        if let Some(name) = self.out.inclusions[inclusion].once {
            // It has no definition to point to, and is never expanded.
            self.out.macros.set(name, Meaning::Builtin);
        }
    }
}

const NO_NAME: &str = "expected a file's name, as \"name\" or <name>";
