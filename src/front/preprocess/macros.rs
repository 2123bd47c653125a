//! The macro table, which knows how far each entry can be relied on.

use crate::front::source::{Level, Macro, Symbol, SymbolMap, Token};

pub(crate) struct Definition<'a> {
    pub(crate) text: &'a Macro,
    pub(crate) inclusion: usize,
    pub(crate) directive: usize,
    /// The level of its value where it is known to be in force.
    pub(super) level: Level,
    /// The definition of the same name before this one, in any branch.
    pub(super) earlier: Option<usize>,
    /// Whether it is being expanded.
    pub(super) is_active: bool,
    /// Whether it stands in a branch that the profile does not take.
    is_tried: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// Nothing has set it here, so a driver or an option may.
    Unknown,
    Undefined,
    Builtin,
    Defined(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    pub(crate) meaning: Meaning,
    /// Where it was set. Inside that group the meaning is certain; after it, it is not.
    pub(crate) group: usize,
    /// The highest level of the dead branches that have touched it since.
    doubt: Level,
    /// Its latest definition, in any branch.
    pub(super) latest: Option<usize>,
    /// How many groups there were when any branch last touched it.
    pub(crate) touched: usize,
}

/// A branch that is not taken everywhere. Group 0 is the program itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub(crate) parent: usize,
    /// The level of its own condition.
    pub(crate) own_level: Level,
    /// The same, with the groups around it.
    pub(crate) level: Level,
    pub(crate) test: Option<Test>,
    is_closed: bool,
}

/// Where a branch's condition is written.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub(crate) inclusion: usize,
    /// The directives of the conditional's first branch, and of this one.
    pub(crate) first: usize,
    pub(crate) own: usize,
}

pub(crate) struct Macros<'a> {
    pub(crate) definitions: Vec<Definition<'a>>,
    pub(crate) groups: Vec<Group>,
    pub(super) group: usize,
    states: SymbolMap<State>,
    /// What to restore when the trials end.
    undo: Vec<(Symbol, State)>,
    trials: usize,
}

impl<'a> Macros<'a> {
    pub(super) fn new() -> Self {
        Self {
            definitions: Vec::new(),
            groups: vec![Group::default()],
            group: 0,
            states: SymbolMap::new(),
            undo: Vec::new(),
            trials: 0,
        }
    }

    /// How many of these tokens need no further look.
    pub(super) fn plain_prefix(&self, tokens: &[Token]) -> usize {
        self.states.absent_prefix(tokens)
    }

    pub(super) fn get(&self, name: Symbol) -> Option<State> {
        self.states.get(name)
    }

    pub(crate) fn state(&self, name: Symbol) -> State {
        self.states.get(name).unwrap_or(State {
            meaning: Meaning::Unknown,
            group: 0,
            doubt: Level::Fixed,
            latest: None,
            touched: 0,
        })
    }

    pub(crate) fn definition(&self, name: Symbol) -> Option<&Definition<'a>> {
        match self.state(name).meaning {
            Meaning::Defined(index) => Some(&self.definitions[index]),
            _ => None,
        }
    }

    /// Every definition that a name has had in any branch, the latest first.
    pub(crate) fn history(&self, name: Symbol) -> impl Iterator<Item = &Definition<'a>> {
        let indices =
            std::iter::successors(self.state(name).latest, |at| self.definitions[*at].earlier);
        indices.map(|index| &self.definitions[index])
    }

    /// How far one can rely here on the meaning being the one in `state`.
    pub(super) fn certainty(&self, state: &State) -> Level {
        let (mut level, group) = (state.doubt, &self.groups[state.group]);
        if group.is_closed {
            level.raise(group.level);
        }
        level
    }

    /// The level of the place that is being read.
    pub(super) fn level(&self) -> Level {
        self.groups[self.group].level
    }

    pub(super) fn set(&mut self, name: Symbol, meaning: Meaning) {
        self.change(name, meaning, Level::Fixed);
    }

    pub(super) fn define(
        &mut self,
        text: &'a Macro,
        inclusion: usize,
        directive: usize,
        presence: Level,
        level: Level,
    ) {
        let name = text.name.symbol;
        self.definitions.push(Definition {
            text,
            inclusion,
            directive,
            level,
            earlier: self.state(name).latest,
            is_active: false,
            is_tried: self.trials > 0,
        });
        self.change(name, Meaning::Defined(self.definitions.len() - 1), presence);
    }

    pub(super) fn change(&mut self, name: Symbol, meaning: Meaning, doubt: Level) {
        let before = self.state(name);
        if self.trials > 0 {
            self.undo.push((name, before));
        }
        let latest = match meaning {
            Meaning::Defined(index) => before.latest.max(Some(index)),
            _ => before.latest,
        };
        let (group, touched) = (self.group, self.groups.len());
        self.states.insert(
            name,
            State {
                meaning,
                group,
                doubt,
                latest,
                touched,
            },
        );
    }

    /// Marks each macro that has had two meanings in the profile's own reading, and so has no one
    /// value for the whole program.
    pub(super) fn doubt_redefined(&mut self) {
        for definition in self.definitions.iter().filter(|it| !it.is_tried) {
            let name = definition.text.name.symbol;
            let mut state = self.state(name);
            if let Meaning::Defined(last) = state.meaning
                && !self.definitions[last].text.is_same_as(definition.text)
            {
                state.doubt = Level::Varying;
                self.states.insert(name, state);
            }
        }
    }

    pub(super) fn open_group(&mut self, own_level: Level, test: Option<Test>) {
        self.groups.push(Group {
            parent: self.group,
            own_level,
            level: own_level.max(self.level()),
            test,
            is_closed: false,
        });
        self.group = self.groups.len() - 1;
    }

    pub(super) fn close_group(&mut self) {
        let group = &mut self.groups[self.group];
        group.is_closed = true;
        self.group = group.parent;
    }

    pub(super) fn is_on_trial(&self) -> bool {
        self.trials > 0
    }

    /// Gives the mark for [`Macros::end_trial`].
    pub(super) fn begin_trial(&mut self) -> usize {
        self.trials += 1;
        self.undo.len()
    }

    /// Undoes what a trial did, and leaves the level of the current group on what it touched.
    pub(super) fn end_trial(&mut self, mark: usize) {
        for index in (mark..self.undo.len()).rev() {
            let (name, before) = self.undo[index];
            let now = self.state(name);
            let doubt = before.doubt.max(now.doubt).max(self.level());
            let State { meaning, group, .. } = before;
            self.states.insert(
                name,
                State {
                    meaning,
                    group,
                    doubt,
                    ..now
                },
            );
        }
        self.trials -= 1;
        if self.trials == 0 {
            self.undo.clear();
        }
    }
}
