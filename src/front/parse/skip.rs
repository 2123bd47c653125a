//! Moving past what is of no interest, or cannot be read.

use super::{Kernel, Name, Parser};
use crate::front::source::symbol::*;
use crate::{front::expr::Problem, front::source::DependsOn};

impl Parser<'_> {
    /// Moves to the next of `stops` outside brackets, or to where no declaration can go on.
    pub(super) fn skip_to(&mut self, stops: &[Symbol]) {
        loop {
            match self.cursor.peek().symbol {
                word if stops.contains(&word) => return,
                END | CLOSE_PAREN | CLOSE_BRACKET | CLOSE_BRACE | KERNEL | RESERVED_KERNEL => {
                    return;
                }
                OPEN_PAREN | OPEN_BRACKET | OPEN_BRACE => self.skip_brackets(),
                _ => self.cursor.at += 1,
            }
        }
    }

    /// Moves past the bracket at the cursor and its partner. Without a partner it stops at the next
    /// kernel, so that no kernel goes unseen.
    pub(super) fn skip_brackets(&mut self) {
        let (tokens, start) = (self.cursor.tokens, self.cursor.at);
        let open = tokens[start].symbol;
        let close = match open {
            OPEN_PAREN => CLOSE_PAREN,
            OPEN_BRACKET => CLOSE_BRACKET,
            _ => CLOSE_BRACE,
        };
        let (mut at, mut depth, mut next_kernel) = (start + 1, 1, None);
        loop {
            let word = tokens[at].symbol;
            // Brackets come in no order that a processor could predict, so this does not branch.
            depth += (word == open) as i32 - (word == close) as i32;
            if depth == 0 {
                self.cursor.at = at + 1;
                return;
            } else if word == KERNEL || word == RESERVED_KERNEL {
                next_kernel.get_or_insert(at);
                if self.is_unbalanced {
                    break;
                }
            } else if word == END {
                break;
            }
            at += 1;
        }
        if start < self.output.end && !std::mem::replace(&mut self.is_unbalanced, true) {
            let message = format!("this `{}` is never closed", self.cursor.symbols.text(open));
            self.problems.push(Problem::error(start, message));
        }
        self.cursor.at = next_kernel.unwrap_or(at);
    }

    /// Moves past a declaration that could not be read, noting the name that it seems to declare.
    pub(super) fn recover(&mut self, first: usize, problem: Problem) {
        let failed_at = std::mem::replace(&mut self.cursor.at, first);
        let (mut is_kernel, mut is_typedef, mut name, mut function) = (false, false, None, None);
        loop {
            let (at, token) = (self.cursor.at, self.cursor.peek());
            match token.symbol {
                END => break,
                KERNEL | RESERVED_KERNEL if is_kernel || (at >= failed_at && at > first) => break,
                CLOSE_BRACE if at > first => break,
                SEMICOLON => {
                    self.cursor.at += 1;
                    break;
                }
                OPEN_BRACE if function.is_some() && !is_typedef => {
                    self.skip_brackets();
                    break;
                }
                OPEN_PAREN | OPEN_BRACKET | OPEN_BRACE => {
                    if token.symbol == OPEN_PAREN && name.is_some_and(|name| name + 1 == at) {
                        function = name;
                    }
                    self.skip_brackets();
                    continue;
                }
                KERNEL | RESERVED_KERNEL => is_kernel = true,
                TYPEDEF => is_typedef = true,
                word if token.is_name() && !is_keyword(word) => name = Some(at),
                _ => {}
            }
            self.cursor.at += 1;
        }
        if is_kernel {
            self.kernels
                .push(Kernel::unread(first, function.or(name).unwrap_or(first)));
            self.problems.push(problem);
        } else if let (true, Some(name)) = (is_typedef, name) {
            let ty = self.types.broken(problem);
            self.names.insert(
                self.cursor.tokens[name].symbol,
                (Name::Type(ty), DependsOn::Nothing),
            );
        }
    }
}
