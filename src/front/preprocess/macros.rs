//! The macro table, which records what each entry depends on.

use crate::front::source::{DependsOn, Macro, Symbol, SymbolMap, Token};
use crate::front::table::{DefinitionId, GroupId, InclusionId, Table};

pub(crate) struct Definition<'a> {
    pub(crate) text: &'a Macro,
    pub(crate) inclusion: InclusionId,
    pub(crate) directive: usize,
    /// What its value depends on, where it is in force.
    pub(super) depends_on: DependsOn,
    /// The definition of the same name before this one, in any branch.
    pub(super) earlier: Option<DefinitionId>,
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
    Defined(DefinitionId),
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    pub(crate) meaning: Meaning,
    /// Where it was set. Inside that group the meaning is certain; after it, it is not.
    pub(crate) group: GroupId,
    /// What the skipped branches that have touched it since depend on.
    changed_by: DependsOn,
    /// Its latest definition, in any branch.
    pub(super) latest: Option<DefinitionId>,
    /// The next group to open, at the time when any branch last touched it.
    pub(crate) touched: GroupId,
}

/// A branch that is not taken everywhere. The first group is the program itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub(crate) parent: GroupId,
    /// What its own condition depends on.
    pub(crate) own_dependence: DependsOn,
    /// The same, with the groups around it.
    pub(crate) depends_on: DependsOn,
    pub(crate) test: Option<Test>,
    is_closed: bool,
}

/// Where a branch's condition is written.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub(crate) inclusion: InclusionId,
    /// The directives of the conditional's first branch, and of this one.
    pub(crate) first: usize,
    pub(crate) own: usize,
}

pub(crate) struct Macros<'a> {
    pub(crate) definitions: Table<DefinitionId, Definition<'a>>,
    pub(crate) groups: Table<GroupId, Group>,
    pub(super) group: GroupId,
    states: SymbolMap<State>,
    /// What to restore when the trials end.
    undo: Vec<(Symbol, State)>,
    trials: usize,
}

impl<'a> Macros<'a> {
    pub(super) fn new() -> Self {
        let mut groups = Table::default();
        Self {
            definitions: Table::default(),
            group: groups.push(Group::default()),
            groups,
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
            group: GroupId::default(),
            changed_by: DependsOn::Nothing,
            latest: None,
            touched: GroupId::default(),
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

    /// What decides whether a macro has the meaning in `state` at this place.
    pub(super) fn dependence_of(&self, state: &State) -> DependsOn {
        let (mut depends_on, group) = (state.changed_by, &self.groups[state.group]);
        if group.is_closed {
            depends_on.raise(group.depends_on);
        }
        depends_on
    }

    /// What decides whether a device reads the current place.
    pub(super) fn depends_on(&self) -> DependsOn {
        self.groups[self.group].depends_on
    }

    pub(super) fn set(&mut self, name: Symbol, meaning: Meaning) {
        self.change(name, meaning, DependsOn::Nothing);
    }

    pub(super) fn define(
        &mut self,
        text: &'a Macro,
        inclusion: InclusionId,
        directive: usize,
        presence: DependsOn,
        depends_on: DependsOn,
    ) {
        let name = text.name.symbol;
        let id = self.definitions.push(Definition {
            text,
            inclusion,
            directive,
            depends_on,
            earlier: self.state(name).latest,
            is_active: false,
            is_tried: self.trials > 0,
        });
        self.change(name, Meaning::Defined(id), presence);
    }

    pub(super) fn change(&mut self, name: Symbol, meaning: Meaning, changed_by: DependsOn) {
        let before = self.state(name);
        if self.trials > 0 {
            self.undo.push((name, before));
        }
        let latest = match meaning {
            Meaning::Defined(index) => before.latest.max(Some(index)),
            _ => before.latest,
        };
        let state = State {
            meaning,
            group: self.group,
            changed_by,
            latest,
            touched: self.groups.next_id(),
        };
        self.states.insert(name, state);
    }

    /// Marks each macro that has had two meanings in the profile's own reading, and so has no one
    /// value for the whole program.
    pub(super) fn mark_redefined(&mut self) {
        for definition in self.definitions.iter().filter(|it| !it.is_tried) {
            let name = definition.text.name.symbol;
            let mut state = self.state(name);
            if let Meaning::Defined(last) = state.meaning
                && !self.definitions[last].text.is_same_as(definition.text)
            {
                state.changed_by = DependsOn::Device;
                self.states.insert(name, state);
            }
        }
    }

    pub(super) fn open_group(&mut self, own_dependence: DependsOn, test: Option<Test>) {
        self.group = self.groups.push(Group {
            parent: self.group,
            own_dependence,
            depends_on: own_dependence.max(self.depends_on()),
            test,
            is_closed: false,
        });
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

    /// Undoes what a trial did, and makes each macro that it touched depend on the current group.
    pub(super) fn end_trial(&mut self, mark: usize) {
        for index in (mark..self.undo.len()).rev() {
            let (name, before) = self.undo[index];
            let mut state = self.state(name);
            (state.meaning, state.group) = (before.meaning, before.group);
            state.changed_by.raise(before.changed_by);
            state.changed_by.raise(self.depends_on());
            self.states.insert(name, state);
        }
        self.trials -= 1;
        if self.trials == 0 {
            self.undo.clear();
        }
    }
}
