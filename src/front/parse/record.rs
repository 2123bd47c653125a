//! Structs and unions, laid out as clang lays them out.

use super::declarator::{Declarator, too_large};
use super::types::{Layout, Member, Record, Shape, TagInfo, Ty};
use super::{Parser, attributes::Attributes};
use crate::front::expr::{Parsed, Problem};
use crate::front::source::{DependsOn, symbol::*};
use crate::front::table::RecordId;
use crate::front::{Diagnostic, limits};
use std::collections::HashSet;

/// A member before it has an offset.
struct Unplaced {
    member: Member,
    layout: Layout,
    attributes: Attributes,
}

impl Parser<'_> {
    /// Reads what follows `struct` or `union`.
    pub(super) fn record(&mut self, is_union: bool) -> Parsed<Ty> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let (shape, tag_info) = self.tagged(Shape::Record(self.types.records.next_id()))?;
        if let Some(tag_info) = tag_info {
            self.types.records.push(Record {
                tag_info,
                is_union,
                ..Record::default()
            });
        }
        let (Shape::Record(index), true) = (shape, self.cursor.is(OPEN_BRACE)) else {
            // The definition would inherit these.
            let has_attributes = attributes.is_packed || attributes.aligned.is_some();
            if let Some(tag_info) = self.types.tag_info(shape.into()).filter(|_| has_attributes)
                && let Some((tag, _)) = tag_info.tag
            {
                self.redeclared.insert(tag, ());
            }
            return Ok(shape.into());
        };
        let (open, first) = (self.cursor.at, self.first);
        let members = self.members();
        self.first = first;
        if members.is_err() {
            self.cursor.at = open;
            self.skip_brackets();
        }
        self.attributes(&mut attributes)?;
        let placed = members.and_then(|members| self.place(index, members, attributes, open));
        let problem = placed
            .err()
            .map(|problem| self.types.problems.push(problem));
        let depends_on = self.dependence_since(first);
        let record = &mut self.types.records[index];
        let tag = record.tag_info.tag;
        record.contents.may_differ |= depends_on.max(self.output.packing) != DependsOn::Nothing
            || self.output.has_layout_pragma
            || tag.is_some_and(|(tag, _)| self.redeclared.get(tag).is_some())
            || self.output.may_start_before(first);
        let tag_info = &mut record.tag_info;
        (tag_info.first, tag_info.is_complete, tag_info.depends_on) = (first, true, depends_on);
        tag_info.problem = problem.or(attributes.problem);
        Ok(shape.into())
    }

    /// Reads a tag if there is one. Gives the type that it names, or else `fresh` with its new [`TagInfo`].
    pub(super) fn tagged(&mut self, fresh: Shape) -> Parsed<(Shape, Option<TagInfo>)> {
        let (at, token) = (self.cursor.at, self.cursor.peek());
        let mut tag_info = TagInfo {
            is_local: self.is_in_function,
            ..TagInfo::default()
        };
        if token.is_name() && !is_keyword(token.symbol) {
            self.cursor.bump();
            let is_definition = self.cursor.is(OPEN_BRACE);
            if let Some(known) = self.tags.get(token.symbol) {
                let is_alike = std::mem::discriminant(&known) == std::mem::discriminant(&fresh);
                let is_defined = self
                    .types
                    .tag_info(known.into())
                    .is_some_and(|tag_info| tag_info.is_begun);
                if is_alike && !(is_definition && (is_defined || self.is_in_function)) {
                    if let Some(tag_info) = self.types.tag_info_mut(known) {
                        tag_info.is_begun |= is_definition;
                    }
                    return Ok((known, None));
                }
            }
            tag_info.is_begun = is_definition;
            if !self.is_in_function {
                tag_info.tag = Some((token.symbol, at));
                self.tags.insert(token.symbol, fresh);
            }
        } else if !matches!(token.symbol, OPEN_BRACE | COLON) {
            return Err(self.cursor.unexpected("a tag or `{`"));
        }
        Ok((fresh, Some(tag_info)))
    }

    fn members(&mut self) -> Parsed<Vec<Unplaced>> {
        let mut members = Vec::new();
        let mut names = HashSet::new();
        self.cursor.bump();
        while !self.cursor.eat(CLOSE_BRACE) {
            let first = self.cursor.at;
            self.first = first;
            if self.cursor.is(STATIC_ASSERT) {
                self.skip_to(&[SEMICOLON]);
            }
            if self.cursor.eat(SEMICOLON) {
                continue;
            }
            let specifiers = self.specifiers()?;
            loop {
                let declarator = self.declarator(&specifiers, true)?;
                if let Some((name, at)) = declarator.name.filter(|(name, _)| !names.insert(*name)) {
                    let message = format!(
                        "there are two members called `{}`",
                        self.cursor.symbols.text(name)
                    );
                    return Err(Problem::error(at, message));
                }
                members.extend(self.member(first, declarator)?);
                if !self.cursor.eat(COMMA) {
                    break;
                }
            }
            // Compilers forgive a missing `;` after the last member.
            if !self.cursor.is(CLOSE_BRACE) {
                self.cursor.expect(SEMICOLON)?;
            }
        }
        Ok(members)
    }

    /// Nothing, for a declaration that only declares a tag.
    fn member(&mut self, first: usize, declarator: Declarator) -> Parsed<Option<Unplaced>> {
        let (ty, attributes, last) = (declarator.ty, declarator.attributes, self.cursor.at);
        if self.cursor.is(COLON) {
            let warning =
                Diagnostic::warning("OpenCL C has no bit-fields, so their layout is unknown");
            return Err(Problem::new(last, warning));
        }
        let (name, at) = declarator.name.unzip();
        let has_name = |tag_info: &TagInfo| tag_info.tag.or(tag_info.typedef).is_some();
        match ty.shape {
            _ if name.is_some() => {}
            Shape::Record(index) if !has_name(&self.types.records[index].tag_info) => {}
            Shape::Broken(_) => {}
            _ => return Ok(None),
        }
        Ok(Some(Unplaced {
            layout: self.measure(ty, at.unwrap_or(first))?,
            member: Member {
                name,
                ty,
                offset: 0,
                first,
                last,
            },
            attributes,
        }))
    }

    fn place(
        &mut self,
        index: RecordId,
        members: Vec<Unplaced>,
        attributes: Attributes,
        open: usize,
    ) -> Parsed<()> {
        let packing = self.output.run(open).packing.unwrap_or(u64::MAX);
        let mut record = Record {
            is_union: self.types.records[index].is_union,
            ..Record::default()
        };
        let (mut size, mut align) = (0u64, attributes.aligned.unwrap_or(1));
        for Unplaced {
            mut member,
            layout,
            attributes: own,
        } in members
        {
            let natural = if attributes.is_packed || own.is_packed {
                1
            } else {
                layout.align
            };
            let member_align = natural.max(own.aligned.unwrap_or(1)).min(packing);
            if !record.is_union {
                member.offset = size.next_multiple_of(member_align);
            }
            size = size.max(member.offset.saturating_add(layout.size));
            align = align.max(member_align);
            if size > limits::TYPE_BYTES {
                return Err(too_large(open));
            }
            let inner = match self.types.innermost(member.ty).0.shape {
                Shape::Record(inner) => self.types.records[inner].depth,
                _ => 0,
            };
            record.depth = record.depth.max(inner + member.ty.depth + 1);
            record.contents.add(self.types.contents(member.ty));
            record.contents.may_differ |= member_align != layout.align || layout.size == 0;
            record.members.push(member);
        }
        if record.depth > limits::NESTING {
            return Err(Problem::new(open, Diagnostic::too_deep("this type")));
        }
        record.contents.may_differ |= attributes.aligned.is_some() || size == 0;
        record.layout = Layout {
            size: size.next_multiple_of(align),
            align,
        };
        record.tag_info = std::mem::take(&mut self.types.records[index].tag_info);
        self.types.records[index] = record;
        Ok(())
    }
}
