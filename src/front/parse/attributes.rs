//! The attributes that bear on an interface. Others are skipped.

use super::Parser;
use crate::front::expr::{Parsed, Problem};
use crate::front::source::symbol::*;
use crate::front::table::ProblemId;

#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    pub(super) is_packed: bool,
    /// Whether a function of this name may be defined under another.
    pub(super) is_renamed: bool,
    pub(super) aligned: Option<u64>,
    pub(super) lanes: Option<u64>,
    pub(super) work_group_size: Option<[u64; 3]>,
    /// Why one of them could not be read.
    pub(super) problem: Option<ProblemId>,
}

/// What clang gives `aligned` with no argument.
const DEFAULT_ALIGNMENT: u64 = 16;
/// The most that Rust's types can have.
const MAX_ALIGNMENT: u64 = 1 << 29;

impl Parser<'_> {
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        loop {
            match self.cursor.peek().symbol {
                ATTRIBUTE | SHORT_ATTRIBUTE => {
                    self.cursor.bump();
                    self.cursor.expect(OPEN_PAREN)?;
                    self.cursor.expect(OPEN_PAREN)?;
                    while self.cursor.peek().is_name() || self.cursor.is(COMMA) {
                        self.attribute(attributes);
                    }
                    self.cursor.expect(CLOSE_PAREN)?;
                    self.cursor.expect(CLOSE_PAREN)?;
                }
                ALIGNAS => self.attribute(attributes),
                OPEN_BRACKET if self.cursor.second().symbol == OPEN_BRACKET => self.skip_brackets(),
                _ => return Ok(()),
            }
        }
    }

    fn attribute(&mut self, attributes: &mut Attributes) {
        let at = self.cursor.at;
        let word = self.cursor.bump().symbol;
        let name = self.cursor.symbols.text(word).trim_matches('_');
        let has_arguments = self.cursor.is(OPEN_PAREN);
        let outcome = match name {
            "packed" => {
                attributes.is_packed = true;
                Ok(())
            }
            "overloadable" | "alias" => {
                attributes.is_renamed = true;
                Ok(())
            }
            "aligned" | "Alignas" => {
                let align = if has_arguments {
                    self.alignment()
                } else {
                    Ok(DEFAULT_ALIGNMENT)
                };
                align.map(|align| attributes.aligned = attributes.aligned.max(Some(align)))
            }
            "ext_vector_type" => self
                .arguments()
                .map(|[lanes]| attributes.lanes = Some(lanes)),
            "reqd_work_group_size" => self
                .arguments()
                .map(|size| attributes.work_group_size = Some(size)),
            "vector_size" | "mode" | "address_space" => {
                let reason = format!("the attribute `{name}` is not part of OpenCL C");
                Err(Problem::warning(at, reason))
            }
            _ => Ok(()),
        };
        if let Err(problem) = outcome {
            attributes.problem = Some(self.types.problems.push(problem));
        }
        self.cursor.at = at + 1;
        if has_arguments {
            self.skip_brackets();
        }
    }

    fn alignment(&mut self) -> Parsed<u64> {
        let at = self.cursor.at + 1;
        if self.starts_type(self.cursor.second()) {
            let ty = self.type_operand()?;
            return Ok(self.measure(ty, at)?.align);
        }
        match self.arguments()? {
            [align] if align.is_power_of_two() && align <= MAX_ALIGNMENT => Ok(align),
            _ => Err(Problem::error(
                at,
                "an alignment must be a power of two, up to 2^29",
            )),
        }
    }

    /// Reads `N` positive numbers in parentheses.
    fn arguments<const N: usize>(&mut self) -> Parsed<[u64; N]> {
        let mut values = [0; N];
        for (index, value) in values.iter_mut().enumerate() {
            self.cursor
                .expect(if index == 0 { OPEN_PAREN } else { COMMA })?;
            *value = self.count(1)?;
        }
        self.cursor.expect(CLOSE_PAREN)?;
        Ok(values)
    }
}
