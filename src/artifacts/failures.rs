//! The failures of several programs as one error.

use crate::error::{Error, ErrorKind};
use crate::{sys::text::quoted, toolchain};

/// One error that names every program, and says each thing once: many share a header's mistake.
pub(super) fn summary(failures: Vec<(String, Error)>) -> Option<Error> {
    let names: Vec<_> = failures.iter().map(|(name, _)| name).collect();
    let mut message = format!("it failed for {}", quoted(&names));
    let mut findings = Vec::new();
    let mut causes = Vec::<(Vec<&String>, String)>::new();
    for (name, error) in &failures {
        if error.kind() == ErrorKind::Source {
            let errors = toolchain::findings(error.message()).into_iter();
            for finding in errors.filter(|finding| finding.is_error) {
                if !findings.contains(&finding) {
                    message.extend(["\n", &finding.text]);
                    findings.push(finding);
                }
            }
            continue;
        }
        let text = error.without_remedy().to_string();
        match causes.iter_mut().find(|(_, other)| *other == text) {
            Some((names, _)) => names.push(name),
            None => causes.push((vec![name], text)),
        }
    }
    let mut error = Error::new(failures.first()?.1.kind(), message);
    for (affected, text) in causes {
        error = error.note(if affected == names {
            text
        } else {
            format!("{}: {text}", quoted(&affected))
        });
    }
    let remedy = failures.iter().find_map(|(_, error)| error.remedy());
    Some(remedy.into_iter().fold(error, Error::help))
}
