//! The comments that document a declaration.

use super::{File, Symbols};

/// A comment, and the number of line ends between it and what comes before it.
struct Comment<'a> {
    text: &'a str,
    distance: usize,
}

impl File {
    /// The comments right above the token with this index.
    pub(crate) fn comment_above(&self, token: usize, symbols: &Symbols) -> String {
        let (mut comments, mut distance) = self.comments_before(token, symbols);
        // Those on the line of the token before belong to that.
        if token > 0 {
            let trailing = comments.iter().take_while(|c| c.distance == 0).count();
            comments.drain(..trailing);
        }
        let mut first = comments.len();
        while first > 0 && distance < 2 {
            first -= 1;
            distance = comments[first].distance;
        }
        without_markers(&comments[first..])
    }

    /// The comment that follows the token with this index on its line.
    pub(crate) fn comment_after(&self, token: usize, symbols: &Symbols) -> String {
        let (mut comments, _) = self.comments_before(token + 1, symbols);
        comments.truncate(comments.iter().take_while(|c| c.distance == 0).count());
        without_markers(&comments)
    }

    /// The comment of the item in a list that lies between the tokens with these indices.
    pub(crate) fn comment_between(&self, before: usize, after: usize, symbols: &Symbols) -> String {
        let start = |token: usize| {
            self.tokens
                .get(token)
                .map_or(self.text.len(), |it| it.offset as usize)
        };
        if !self.text[start(before)..start(after + 1)].contains('/') {
            return String::new();
        }
        let ends_line = |token: usize| self.text[start(token)..start(token + 1)].contains('\n');
        let mut comment = if ends_line(before) {
            self.comment_above(before + 1, symbols)
        } else {
            self.comment_after(before, symbols)
        };
        if comment.is_empty() {
            comment = self.comment_after(after - 1, symbols);
        }
        if comment.is_empty() && ends_line(after) {
            comment = self.comment_after(after, symbols);
        }
        comment
    }

    /// The comments between a token and the one before, and the line ends after the last of them.
    fn comments_before(&self, token: usize, symbols: &Symbols) -> (Vec<Comment<'_>>, usize) {
        let before = token.checked_sub(1).map(|index| self.tokens[index]);
        let start = before.map_or(0, |t| t.offset as usize + symbols.text(t.symbol).len());
        let end = self
            .tokens
            .get(token)
            .map_or(self.text.len(), |t| t.offset as usize);
        let mut gap = &self.text[start..end];
        let mut comments = Vec::new();
        while let Some(slash) = gap.find('/') {
            let distance = gap[..slash].matches('\n').count();
            let (opening, body) = gap[slash..].split_at(2);
            let (text, rest) = match opening {
                "//" => body.split_at(body.find('\n').unwrap_or(body.len())),
                _ => body.split_once("*/").unwrap_or((body, "")),
            };
            comments.push(Comment { text, distance });
            gap = rest;
        }
        (comments, gap.matches('\n').count())
    }
}

fn without_markers(comments: &[Comment<'_>]) -> String {
    let mut text = String::new();
    for comment in comments {
        let body = comment.text.trim_start_matches(['/', '*', '!']);
        let body = body.strip_prefix('<').unwrap_or(body).trim_end_matches('*');
        for line in body.split('\n') {
            let line = line.trim_start().trim_start_matches('*').trim();
            // A row of dashes is decoration.
            if !line.chars().all(|c| "-=/*#".contains(c)) {
                text.push_str(line);
            }
            text.push('\n');
        }
    }
    text.trim().to_owned()
}
