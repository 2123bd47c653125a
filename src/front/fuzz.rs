//! The entry points of the fuzz targets.

use super::{Input, Request, Session};
use crate::interface::{Parameter, Version};
use std::path::Path;

/// Translates a program with headers, which are written to `folder`. Form feeds divide `bytes`
/// into `main.cl`, `a.h` and `b.h`.
pub fn preprocess(bytes: &[u8], folder: &Path) {
    let mut parts = bytes.splitn(3, |byte| *byte == b'\x0c');
    for name in ["main.cl", "a.h", "b.h"] {
        std::fs::write(folder.join(name), parts.next().unwrap_or_default())
            .expect("the folder is writable");
    }
    translate(Request {
        inputs: vec![Input::File(folder.join("main.cl"))],
        root: folder.to_owned(),
        include_dirs: vec![folder.to_owned()],
        ..Request::default()
    });
}

/// Translates one text, with no file to slow that down.
pub fn parse(text: &str) {
    let input = Input::Text {
        name: "main.cl".into(),
        text: text.into(),
    };
    translate(Request {
        inputs: vec![input],
        language: Version::new(2, 0),
        ..Request::default()
    });
}

fn translate(mut request: Request) {
    request.runtime_defines.push(Parameter {
        name: "N".into(),
        sample: "4".into(),
        ..Parameter::default()
    });
    request.types.push("T".into());
    let unit = Session::default().translate(&request);
    assert_eq!(unit.text.is_some(), unit.is_sound());
    for diagnostic in &unit.diagnostics {
        assert!(!diagnostic.to_string().contains(['\r', '\x1b']));
    }
    for record in &unit.interface.records {
        assert_eq!(record.size % record.align, 0);
        for field in &record.fields {
            assert!(field.offset + field.ty.size(&unit.interface) <= record.size);
        }
    }
}
