//! What must be read before each file of a program, for an editor to read that file alone.
//!
//! A header or a joined file may use whatever comes before it. So its preamble has the earlier inputs,
//! and of each file on its chain of includes, the text up to that include.

use super::preprocess::{Edit, Origin, Preprocessed};
use super::source::{Keyword, symbol};
use super::table::InclusionId;
use super::{Request, Search, Session, Setting, readings};
use crate::interface::Program;
use std::path::PathBuf;

/// A program, as its files.
pub(crate) struct Surroundings {
    pub(crate) program: Program,
    pub(crate) is_sound: bool,
    /// The device macros that it is read under, where they are not the profile's.
    pub(crate) changes: Vec<Setting>,
    /// The text of all its files.
    pub(crate) text: String,
    pub(crate) files: Vec<FileInProgram>,
}

pub(crate) struct FileInProgram {
    /// Its real path.
    pub(crate) path: PathBuf,
    pub(crate) is_input: bool,
    /// Whether it is read under these macros, and not only by some other device.
    pub(crate) is_read: bool,
    /// Nothing if it is included in the middle of a declaration.
    pub(crate) preamble: Option<String>,
}

impl Session {
    /// It does what it can with a program that has errors.
    pub(crate) fn surroundings(&self, request: &Request) -> Surroundings {
        let (reading, changes) =
            readings::first_sound(&|changes, earlier| self.read(request, changes, earlier, false));
        let (search, kept) = (Search::new(request), boxcar::Vec::new());
        let output = self.preprocess(request, &changes, &search, &kept);
        let mut files = Vec::<FileInProgram>::new();
        for id in output.inclusions.ids() {
            let inclusion = &output.inclusions[id];
            if let Some(path) = &inclusion.file.identity
                && files.iter().all(|it| it.path != *path)
            {
                files.push(FileInProgram {
                    path: path.clone(),
                    is_input: inclusion.origin == Origin::Input,
                    is_read: inclusion.origin == Origin::Input || output.included.contains(path),
                    preamble: is_at_file_scope(&output, id).then(|| preamble(&output, id)),
                });
            }
        }
        Surroundings {
            is_sound: reading.unit.is_sound(),
            program: reading.unit.interface,
            changes,
            text: output.files().iter().map(|file| &*file.text).collect(),
            files,
        }
    }
}

/// `id`, and those that include it.
fn chain(output: &Preprocessed<'_>, id: InclusionId) -> Vec<InclusionId> {
    std::iter::successors(Some(id), |it| Some(output.inclusions[*it].parent?.0)).collect()
}

fn is_at_file_scope(output: &Preprocessed<'_>, id: InclusionId) -> bool {
    let mut runs = output.runs.iter();
    let Some(first) = runs.find(|run| chain(output, run.inclusion).contains(&id)) else {
        return true;
    };
    let before = &output.tokens[..first.start];
    let count = |symbol| before.iter().filter(|it| it.symbol == symbol).count();
    count(symbol::OPEN_BRACE) <= count(symbol::CLOSE_BRACE)
        && (before.last())
            .is_none_or(|it| [symbol::SEMICOLON, symbol::CLOSE_BRACE].contains(&it.symbol))
}

fn preamble(output: &Preprocessed<'_>, id: InclusionId) -> String {
    let chain = chain(output, id);
    let mut text = String::new();
    for sample in output.inclusions.ids() {
        let name = &output.inclusions[sample].name;
        let is_first = |it: InclusionId| it >= sample || output.inclusions[it].name != *name;
        if output.inclusions[sample].is_sample && output.inclusions.ids().all(is_first) {
            define_place(output, sample, chain.contains(&sample), &mut text);
        }
    }
    for &root in output.roots.iter().take_while(|it| !chain.contains(it)) {
        if output.inclusions[root].origin == Origin::Input {
            include(output, root, &mut text);
        }
    }
    for &link in chain.iter().rev() {
        if let Some((parent, offset)) = output.inclusions[link].parent {
            copy_until(output, parent, offset, &mut text);
        }
    }
    text
}

/// Makes a place's name a macro for its sample's code, and defines what the sample does, unless the
/// file at hand is a part of that.
fn define_place(output: &Preprocessed<'_>, sample: InclusionId, is_open: bool, text: &mut String) {
    let is_within = |id| chain(output, id).contains(&sample);
    *text += &format!("#define {}", output.inclusions[sample].name);
    let ends = output
        .runs
        .iter()
        .skip(1)
        .map(|run| run.start)
        .chain([output.end]);
    for (run, end) in output
        .runs
        .iter()
        .zip(ends)
        .filter(|it| is_within(it.0.inclusion))
    {
        for token in &output.tokens[run.start..end] {
            text.extend([" ", output.symbols.text(token.symbol)]);
        }
    }
    text.push('\n');
    for definition in output.macros.definitions.iter().filter(|_| !is_open) {
        let current = output.macros.definition(definition.text.name.symbol);
        if is_within(definition.inclusion) && current.is_some_and(|it| std::ptr::eq(it, definition))
        {
            let file = output.inclusions[definition.inclusion].file;
            file.copy(file.directives[definition.directive].span.clone(), text);
        }
    }
}

/// Includes a file by its path, so that an editor sees later edits to it.
fn include(output: &Preprocessed<'_>, id: InclusionId, text: &mut String) {
    let inclusion = &output.inclusions[id];
    match &inclusion.file.identity {
        _ if inclusion.is_sample => *text += &format!("{}\n", inclusion.name),
        Some(path) => *text += &format!("#include \"{}\"\n", crate::sys::paths::plain(path)),
        None => copy_until(output, id, u32::MAX, text),
    }
}

/// Copies the text before the directive at `offset`, and closes the conditionals that are open there.
fn copy_until(output: &Preprocessed<'_>, id: InclusionId, offset: u32, text: &mut String) {
    let inclusion = &output.inclusions[id];
    let (file, mut written, mut depth) = (inclusion.file, 0, 0);
    let mut end = file.text.len() as u32;
    for (index, directive) in file.directives.iter().enumerate() {
        if directive.span.end > offset {
            end = directive.span.start;
            break;
        }
        match directive.keyword {
            Keyword::If => depth += 1,
            Keyword::Endif => depth -= 1,
            Keyword::Include | Keyword::IncludeNext | Keyword::Once => {
                file.copy(written..directive.span.start, text);
                written = directive.span.end;
                let edit = match inclusion.edits.get(&index) {
                    Some(Edit::Choice(choices)) => choices.first().map(|it| &it.1),
                    other => other,
                };
                if let Some(Edit::Inline(included)) = edit {
                    include(output, *included, text);
                }
            }
            _ => {}
        }
    }
    file.copy(written..end, text);
    text.push('\n');
    *text += &"#endif\n".repeat(depth);
}
