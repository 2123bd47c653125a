//! What the preprocessor leaves: the profile's tokens, and where each came from.

use super::macros::{Macros, Test};
use crate::front::source::{DependsOn, File, Keyword, Symbol, SymbolMap, Symbols, Token};
use crate::front::table::{DefinitionId, GroupId, InclusionId, Table};
use crate::front::{Diagnostic, limits};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::{ops::Range, path::PathBuf};

pub(crate) struct Preprocessed<'a> {
    pub(crate) symbols: &'a Symbols,
    /// The program's tokens up to `end`, and then those of `constants`, each with an end token.
    pub(crate) tokens: Vec<Token>,
    pub(crate) end: usize,
    /// For each macro that may be a constant, its definition and its first token.
    pub(crate) constants: Vec<(DefinitionId, usize)>,
    /// The macros that a directive has expanded.
    pub(crate) in_directives: SymbolMap<()>,
    /// What decides whether a device sees the same `#pragma pack` lines as the profile.
    pub(crate) packing: DependsOn,
    /// Whether any branch has a pragma that might change how structs are laid out.
    pub(crate) has_layout_pragma: bool,
    /// Whether `#ifndef X`, `#define X` around a part of a file was taken for an include guard. It
    /// may as well make up for a macro that some drivers have.
    pub(crate) has_doubtful_guard: bool,
    pub(crate) runs: Vec<Run>,
    /// The places where another device may see tokens that the profile does not.
    pub(super) gaps: Vec<(usize, DependsOn)>,
    /// Those of them where such tokens may be the start of the declaration that follows.
    pub(super) open_gaps: Vec<usize>,
    /// The text of the branches that had a trial.
    pub(crate) skipped: Vec<Skipped<'a>>,
    pub(crate) macros: Macros<'a>,
    pub(crate) inclusions: Table<InclusionId, Inclusion<'a>>,
    /// The inclusions that have no parent.
    pub(crate) roots: Vec<InclusionId>,
    pub(crate) device_macros: Vec<String>,
    /// The run-time defines that a load may leave undefined.
    pub(crate) optional_defines: Vec<String>,
    /// The extensions that are enabled on every device.
    pub(crate) extensions: Vec<String>,
    /// The real paths of the headers that the profile reads.
    pub(crate) included: BTreeSet<PathBuf>,
    /// The conditions on the device under which the profile met an `#error`.
    pub(crate) refusals: String,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// How many warnings and errors there were.
    counts: [usize; 2],
    /// Whether some of the program could not be read.
    pub(crate) is_partial: bool,
    /// Whether a limit was passed. From then on every read gives an end token.
    pub(crate) is_halted: bool,
}

/// Text that the profile skips, and that some device or option does not.
pub(crate) struct Skipped<'a> {
    /// As they are written.
    pub(crate) tokens: &'a [Token],
    pub(crate) inclusion: InclusionId,
    pub(crate) group: GroupId,
    /// Whether a device can read it with no option.
    pub(crate) is_for_devices: bool,
}

/// Tokens that come from one file under one condition.
pub(crate) struct Run {
    pub(crate) start: usize,
    pub(crate) inclusion: InclusionId,
    pub(crate) group: GroupId,
    /// The limit on members' alignment that `#pragma pack` has set.
    pub(crate) packing: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Profile,
    Option,
    RuntimeDefine,
    Define,
    Input,
    Header,
}

/// One reading of a file.
pub(crate) struct Inclusion<'a> {
    pub(crate) file: &'a File,
    pub(crate) origin: Origin,
    /// Its path as it was opened, for messages.
    pub(crate) shown: String,
    /// Its name in text for drivers, which does not depend on where the tree lies.
    pub(crate) name: String,
    /// Where its quoted includes are looked for first.
    pub(crate) folder: PathBuf,
    /// The first include folder that its `#include_next` searches.
    pub(super) next_folder: usize,
    /// The inclusion and the offset that asked for it.
    pub(crate) parent: Option<(InclusionId, u32)>,
    /// The macro that stands in for its `#pragma once`.
    pub(crate) once: Option<Symbol>,
    /// Whether it fills the place of its name.
    pub(crate) is_sample: bool,
    /// By the index of the directive.
    pub(crate) edits: HashMap<usize, Edit>,
}

impl<'a> Inclusion<'a> {
    pub(crate) fn new(
        file: &'a File,
        origin: Origin,
        shown: String,
        name: String,
        folder: PathBuf,
    ) -> Self {
        Self {
            file,
            origin,
            shown,
            name,
            folder,
            next_folder: 0,
            parent: None,
            once: None,
            is_sample: false,
            edits: HashMap::new(),
        }
    }
}

/// What the flattened text has in place of a directive.
pub(crate) enum Edit {
    /// The text of this inclusion.
    Inline(InclusionId),
    /// Nothing: the file is sure to have been read.
    Drop,
    /// An `#error` with this message.
    Fail(String),
    /// The edit whose condition holds.
    Choice(Vec<(String, Edit)>),
    /// The same directive with this condition.
    Condition(String),
    /// The `#define`, and one that sets this macro to this number.
    Mark(String, usize),
    /// A `#line`, which shifts line numbers by this much and sets this quoted name.
    Line(i64, String),
}

impl<'a> Preprocessed<'a> {
    pub(super) fn new(symbols: &'a Symbols) -> Self {
        Self {
            symbols,
            tokens: Vec::new(),
            end: 0,
            constants: Vec::new(),
            in_directives: SymbolMap::new(),
            packing: DependsOn::Nothing,
            has_layout_pragma: false,
            has_doubtful_guard: false,
            runs: Vec::new(),
            gaps: Vec::new(),
            open_gaps: Vec::new(),
            skipped: Vec::new(),
            macros: Macros::new(),
            inclusions: Table::default(),
            roots: Vec::new(),
            device_macros: Vec::new(),
            optional_defines: Vec::new(),
            extensions: Vec::new(),
            included: BTreeSet::new(),
            refusals: String::new(),
            diagnostics: Vec::new(),
            counts: [0; 2],
            is_partial: false,
            is_halted: false,
        }
    }

    pub(super) fn start_run(&mut self, inclusion: InclusionId, packing: Option<u64>) {
        let (start, group) = (self.tokens.len(), self.macros.group);
        self.runs.pop_if(|last| last.start == start);
        self.runs.push(Run {
            start,
            inclusion,
            group,
            packing,
        });
    }

    fn run_index(&self, token: usize) -> usize {
        self.runs
            .partition_point(|run| run.start <= token)
            .saturating_sub(1)
    }

    /// The files that hold the program's text, each once.
    pub(crate) fn files(&self) -> Vec<&'a File> {
        let mut seen = HashSet::new();
        let inclusions = self.inclusions.iter();
        let own = inclusions.filter(|it| it.origin != Origin::Profile);
        let first = own.filter(|it| seen.insert(std::ptr::from_ref(it.file)));
        first.map(|inclusion| inclusion.file).collect()
    }

    /// The names of the places that the program has, sorted.
    pub(crate) fn places(&self) -> Vec<String> {
        let mut places = Vec::new();
        for sample in self.inclusions.iter().filter(|it| it.is_sample) {
            crate::sys::insert_sorted(&mut places, &sample.name);
        }
        places
    }

    pub(crate) fn run(&self, token: usize) -> &Run {
        &self.runs[self.run_index(token)]
    }

    /// What decides whether a device sees this token at all.
    pub(crate) fn dependence_at(&self, token: usize) -> DependsOn {
        if token < self.end {
            self.macros.groups[self.run(token).group].depends_on
        } else {
            DependsOn::Nothing
        }
    }

    /// What decides whether a device that sees the first of these tokens sees exactly the rest.
    pub(crate) fn dependence_within(&self, tokens: Range<usize>) -> DependsOn {
        let mut depends_on = DependsOn::Nothing;
        if tokens.start >= self.end {
            return depends_on;
        }
        let runs = &self.runs[self.run_index(tokens.start)..];
        for run in runs.iter().take_while(|run| run.start < tokens.end) {
            if run.group != runs[0].group {
                depends_on.raise(self.macros.groups[run.group].depends_on);
                depends_on.raise(self.macros.groups[runs[0].group].depends_on);
            }
        }
        let first = self.gaps.partition_point(|gap| gap.0 <= tokens.start);
        for gap in self.gaps[first..]
            .iter()
            .take_while(|gap| gap.0 < tokens.end)
        {
            depends_on.raise(gap.1);
        }
        depends_on
    }

    /// What decides whether a device sees tokens right before this one that the profile skips.
    pub(crate) fn dependence_before(&self, token: usize) -> DependsOn {
        let gaps = &self.gaps[self.gaps.partition_point(|gap| gap.0 < token)..];
        let levels = gaps
            .iter()
            .take_while(|gap| gap.0 == token)
            .map(|gap| gap.1);
        levels.max().unwrap_or_default()
    }

    /// Whether this name's meaning as a macro depends on the device, at the end of the program.
    pub(crate) fn varies_by_device(&self, name: Symbol) -> bool {
        self.macros.dependence_of(&self.macros.state(name)) == DependsOn::Device
    }

    /// Whether a declaration that starts with this token may start earlier on some device.
    pub(crate) fn may_start_before(&self, token: usize) -> bool {
        let before = token.checked_sub(1).map(|at| self.tokens[at].depends_on);
        self.open_gaps.binary_search(&token).is_ok() || before > Some(DependsOn::Nothing)
    }

    /// The file that a token comes from, and the index there of it or of the macro that made it.
    pub(crate) fn source(&self, token: usize) -> Option<(&'a File, usize)> {
        let file = self.inclusions[self.run(token).inclusion].file;
        Some((file, file.token_at(self.tokens[token].offset)?)).filter(|_| token < self.end)
    }

    /// The comment above the token `first`, or else the one after the token `last`.
    pub(crate) fn doc(&self, first: usize, last: Option<usize>) -> String {
        let above = self
            .source(first)
            .map(|(file, at)| file.comment_above(at, self.symbols));
        let after = || {
            self.source(last?)
                .map(|(file, at)| file.comment_after(at, self.symbols))
        };
        above
            .filter(|text| !text.is_empty())
            .or_else(after)
            .unwrap_or_default()
    }

    /// The comment that goes with the parameter in these tokens, if that is written out.
    pub(crate) fn parameter_doc(&self, tokens: &Range<usize>) -> Option<String> {
        let written = |at: usize| {
            let source = self.source(at);
            source.filter(|(file, it)| file.tokens[*it].symbol == self.tokens[at].symbol)
        };
        let ((file, before), (other, after)) = (written(tokens.start - 1)?, written(tokens.end)?);
        (std::ptr::eq(file, other) && before < after)
            .then(|| file.comment_between(before, after, self.symbols))
    }

    /// The parts of the condition under which a group is read that depend on the device or on a
    /// run-time define, outermost first. Each comes with whether it still means the same at the end.
    pub(crate) fn condition(&self, mut index: GroupId) -> Vec<(String, bool)> {
        let mut terms = Vec::new();
        while index != GroupId::default() {
            let group = &self.macros.groups[index];
            if let (DependsOn::Device, Some(test)) = (group.own_dependence, group.test) {
                terms.splice(..0, self.terms(test, index));
            }
            index = group.parent;
        }
        terms
    }

    /// Those parts of the condition around a token that still mean the same at the end.
    pub(crate) fn lasting_condition(&self, token: usize) -> impl Iterator<Item = String> {
        let terms = self.condition(self.run(token).group).into_iter();
        terms.filter_map(|(text, lasts)| lasts.then_some(text))
    }

    fn terms(&self, test: Test, group: GroupId) -> Vec<(String, bool)> {
        let inclusion = &self.inclusions[test.inclusion];
        let mut terms = Vec::new();
        let mut index = test.first;
        while index <= test.own {
            let directive = &inclusion.file.directives[index];
            let operands = inclusion.file.operands(directive);
            let is_taken = index == test.own;
            let written = self.symbols.spell(operands);
            let name = self.symbols.spell(&operands[..operands.len().min(1)]);
            let text = match directive.wants_defined {
                Some(wanted) if wanted == is_taken => format!("defined({name})"),
                Some(_) => format!("!defined({name})"),
                None if is_taken => written,
                None => format!("!({written})"),
            };
            let is_untouched = |token: &Token| self.macros.state(token.symbol).touched <= group;
            let lasts = operands.iter().all(is_untouched) && !inclusion.edits.contains_key(&index);
            if !matches!(directive.keyword, Keyword::Else) {
                terms.push((text, lasts));
            }
            index = directive.next;
        }
        terms
    }

    /// Reports something about one of `tokens`.
    pub(crate) fn report_at(&mut self, token: usize, mut diagnostic: Diagnostic) {
        let token = token.min(self.end.saturating_sub(1));
        if let Some((file, index)) = self.source(token) {
            let written = file.tokens[index].symbol;
            if written != self.tokens[token].symbol {
                let name = self.symbols.text(written);
                let place = self.macros.definition(written).map(|definition| {
                    format!(
                        ", defined at {}",
                        self.line_of(definition.inclusion, definition.text.name.offset)
                    )
                });
                let place = place.unwrap_or_default();
                diagnostic = diagnostic.note(format!("it comes from the macro `{name}`{place}"));
            }
        }
        self.report(
            self.run(token).inclusion,
            self.tokens[token].offset,
            diagnostic,
        );
    }

    pub(super) fn report(
        &mut self,
        inclusion: InclusionId,
        offset: u32,
        mut diagnostic: Diagnostic,
    ) {
        let count = &mut self.counts[usize::from(diagnostic.is_error)];
        *count += 1;
        if *count > limits::DIAGNOSTICS {
            return;
        }
        if *count == limits::DIAGNOSTICS {
            diagnostic = diagnostic.note("no more of these are shown for this program");
        }
        self.diagnostics
            .push(self.placed(inclusion, offset, diagnostic));
    }

    /// Gives a diagnostic its place, and the includes that lead there.
    pub(crate) fn placed(
        &self,
        inclusion: InclusionId,
        offset: u32,
        mut diagnostic: Diagnostic,
    ) -> Diagnostic {
        /// A longer chain is a cycle, and its start tells all.
        const CHAIN: usize = 10;
        let at = &self.inclusions[inclusion];
        diagnostic.place = Some(at.file.place(&at.shown, offset, self.symbols));
        let chain = std::iter::successors(at.parent, |(index, _)| self.inclusions[*index].parent);
        diagnostic.chain.0 = chain
            .take(CHAIN)
            .map(|(index, at)| self.line_of(index, at))
            .collect();
        diagnostic
    }

    pub(crate) fn line_of(&self, inclusion: InclusionId, offset: u32) -> String {
        let Inclusion { file, shown, .. } = &self.inclusions[inclusion];
        format!("{shown}:{}", file.line(offset))
    }
}
