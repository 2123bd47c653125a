//! Every layout of `layouts.txt` gives its header, library and directives.

use super::machine::{MSVC, Machine};
use super::objects::FUNCTIONS;
use crate::support::assert_has;
use std::path::Path;

#[test]
fn every_known_layout_is_found() {
    let blocks: Vec<_> = include_str!("layouts.txt").split("\n\n").skip(1).collect();
    assert_eq!(blocks.len(), 58);
    for block in blocks {
        check(block);
    }
}

fn check(block: &str) {
    let (title, lines) = block.split_once('\n').unwrap();
    println!("{title}");
    let mut machine = Machine::new(title.rsplit(' ').next().unwrap());
    let (mut library, mut header, mut search, mut links) = (None, None, "", "dylib=OpenCL");
    let mut says = Vec::new();
    for (word, rest) in lines.lines().map(|line| line.split_once(' ').unwrap()) {
        match word {
            "header" => header = Some(rest),
            "library" | "static" => library = Some(rest),
            "search" => search = rest,
            "links" => links = rest,
            "says" => says.push(rest),
            _ => {}
        }
        let pair = |separator| rest.split_once(separator).unwrap();
        match word {
            "set" => machine.set(pair("=").0, pair("=").1),
            "header" => machine.header(rest),
            "library" | "also" => machine.library(rest),
            "static" => machine.archive(rest),
            "x86" => machine.library_of("i686-pc-windows-msvc", rest, &FUNCTIONS),
            "x64" => machine.library_of(MSVC, rest, &FUNCTIONS),
            "driver" => machine.driver(rest),
            "link" => machine.link(pair(" -> ").0, pair(" -> ").1),
            "search" | "links" | "says" => continue,
            _ => panic!("unknown word `{word}`"),
        };
    }

    let found = machine.finds(library, header);
    assert_eq!(found.directives("rustc-link-lib").join(" "), links);
    let folder = match search {
        "beside" => Some(machine.path(library.unwrap()).parent().unwrap().to_owned()),
        "stub" => Some("$OUT_DIR/clforge-link/lib".into()),
        _ => None,
    };
    let expected = folder.map(|folder| format!("native={}", folder.display()));
    assert_eq!(
        found.directives("rustc-link-search").first().copied(),
        expected.as_deref()
    );
    assert_has(found.0["problem"].as_str().unwrap_or_default(), &says);
    assert_eq!(found.0["problem"].is_null(), says.is_empty());

    let variables = found.directives("rerun-if-env-changed");
    assert!(variables.contains(&"OPENCL_ROOT"));
    for path in found.directives("rerun-if-changed") {
        assert!(Path::new(path).exists(), "{path} is watched");
    }
}
