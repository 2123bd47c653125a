//! Indented text, wrapped as rustfmt would.

const WIDTH: usize = 100;

#[derive(Default)]
pub(super) struct Code {
    text: String,
    depth: usize,
}

impl Code {
    pub(super) fn line(&mut self, line: &str) {
        if !line.is_empty() {
            for _ in 0..self.depth {
                self.text.push_str("    ");
            }
        }
        self.text.push_str(line);
        self.text.push('\n');
    }

    /// Adds several lines, such as a template.
    pub(super) fn lines(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(line));
    }

    /// Leaves an empty line, unless a block has just opened.
    pub(super) fn gap(&mut self) {
        if !self.text.ends_with("{\n") && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Adds a line and indents those that follow.
    pub(super) fn open(&mut self, line: &str) {
        self.line(line);
        self.depth += 1;
    }

    pub(super) fn close(&mut self, line: &str) {
        self.depth -= 1;
        self.line(line);
    }

    /// Adds `head`, the `items` with commas, and `tail`: on one line if they fit, else one a line.
    pub(super) fn list(&mut self, head: &str, items: &[String], tail: &str) {
        let is_spaced = head.ends_with(" {") && !items.is_empty();
        let pad = if is_spaced { " " } else { "" };
        let line = format!("{head}{pad}{}{pad}{tail}", items.join(", "));
        if self.fits(&line) {
            return self.line(&line);
        }
        self.open(head);
        for item in items {
            self.line(&format!("{item},"));
        }
        self.close(tail);
    }

    /// Adds a function whose body `body` writes.
    pub(super) fn function(
        &mut self,
        head: &str,
        parameters: &[String],
        result: &str,
        body: &dyn Fn(&mut Self),
    ) {
        self.list(
            &format!("{head}("),
            parameters,
            &format!(") -> {result} {{"),
        );
        self.depth += 1;
        body(self);
        self.close("}");
    }

    /// Adds `start` and the method `calls` on it, one a line if they do not fit on one.
    pub(super) fn chain(&mut self, start: &str, calls: &[String], end: &str) {
        let line = format!("{start}{}{end}", calls.concat());
        if self.fits(&line) {
            return self.line(&line);
        }
        self.open(start);
        self.lines(&(calls.join("\n") + end));
        self.depth -= 1;
    }

    pub(super) fn ends_with(&self, end: &str) -> bool {
        self.text.ends_with(end)
    }

    pub(super) fn fits(&self, line: &str) -> bool {
        4 * self.depth + line.len() <= WIDTH
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}
