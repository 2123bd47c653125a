//! Tests that need the front end's own data. Those through the product are in `tests/it/front`.

mod clang;
mod devices;
mod errors;
mod files;
mod flattening;
mod interface;
mod limits;

use super::{Input, Request, Session, Text, Unit};
use std::{fs, path::Path};
use tempfile::TempDir;

fn request(text: &str) -> Request {
    let input = Input::Text {
        name: "main.cl".into(),
        text: text.into(),
    };
    Request {
        inputs: vec![input],
        ..Request::default()
    }
}

fn file_request(path: &Path) -> Request {
    Request {
        inputs: vec![Input::File(path.to_owned())],
        root: path.parent().unwrap().to_owned(),
        ..Request::default()
    }
}

/// A new folder with these files, and a request for the first.
fn tree(files: &[(&str, impl AsRef<[u8]>)]) -> (TempDir, Request) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut request = file_request(&folder.path().join(files[0].0));
    request.root = folder.path().to_owned();
    (folder, request)
}

/// Translates on a thread with the stack that builds have.
fn translate(request: &Request) -> Unit {
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    let run = || Session::default().translate(request);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

fn messages(unit: &Unit) -> String {
    let texts: Vec<_> = unit.diagnostics.iter().map(ToString::to_string).collect();
    texts.join("\n\n")
}

/// Translates a program that must have no error or warning.
#[track_caller]
fn clean(request: &Request) -> (crate::interface::Program, Text) {
    let unit = translate(request);
    assert_eq!(messages(&unit), "");
    (unit.interface, unit.text.unwrap())
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
