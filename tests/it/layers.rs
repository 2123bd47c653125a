//! Holds the graph of imports in `src` to the table in `docs/architecture.md`.

use crate::manual::files;
use crate::support::repo;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, Macro, UseTree, Visibility};

/// The segments of a path, after `crate`.
type Path = Vec<String>;

/// What one file names, each path as it is written.
#[derive(Default)]
struct Names {
    /// By the name that each gets.
    imports: BTreeMap<String, Path>,
    paths: Vec<Path>,
}

impl Names {
    fn import(&mut self, mut path: Path, tree: &UseTree) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return (group.items.iter()).for_each(|item| self.import(path.clone(), item));
            }
            UseTree::Glob(_) => return self.paths.push(path),
            UseTree::Name(it) => (&it.ident, &it.ident),
            UseTree::Rename(it) => (&it.ident, &it.rename),
        };
        path.extend((last != "self").then(|| last.to_string()));
        let name = if name == "self" {
            path[path.len() - 1].clone()
        } else {
            name.to_string()
        };
        self.imports.insert(name, path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|it| it.ident.to_string());
        self.paths
            .extend((path.segments.len() > 1).then(|| segments.collect()));
        visit::visit_path(self, path);
    }

    /// The parser does not look inside a macro's brackets.
    fn visit_macro(&mut self, call: &Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
        let paths = words.filter(|word| word.contains("::"));
        self.paths
            .extend(paths.map(|path| path.split("::").map(str::to_owned).collect()));
        visit::visit_macro(self, call);
    }

    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}

struct Crate(BTreeMap<Path, Names>);

impl Crate {
    /// Each source comes with its file's path under `src`.
    fn new<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let modules = sources.into_iter().map(|(file, text)| {
            let segments = file.trim_end_matches(".rs").split('/');
            let module = segments.filter(|name| !matches!(*name, "mod" | "lib"));
            let mut names = Names::default();
            names.visit_file(&syn::parse_file(text).unwrap());
            (module.map(str::to_owned).collect(), names)
        });
        Self(modules.collect())
    }

    /// The module that defines what `path` names in `module`, through any re-exports.
    fn home(&self, module: &Path, path: &[String]) -> Path {
        let Some((first, rest)) = path.split_first() else {
            return module.clone();
        };
        let child = [&module[..], &path[..1]].concat();
        let import = self.0[module].imports.get(first);
        let next = match (first.as_str(), import) {
            ("crate", _) => Vec::new(),
            ("super", _) => module[..module.len() - 1].to_vec(),
            _ if self.0.contains_key(&child) => child,
            (_, Some(import)) if import[0] != *first => self.home(module, import),
            _ => return module.clone(),
        };
        let is_module = matches!(first.as_str(), "crate" | "super") || next.last() == Some(first);
        if is_module {
            self.home(&next, rest)
        } else {
            next
        }
    }

    /// Each pair of sibling modules of which the first uses the second.
    fn edges(&self) -> BTreeSet<(Path, Path)> {
        let mut edges = BTreeSet::new();
        for (module, names) in &self.0 {
            for home in names.paths.iter().map(|path| self.home(module, path)) {
                if let Some(depth) = module.iter().zip(&home).position(|(a, b)| a != b) {
                    edges.insert((module[..=depth].to_vec(), home[..=depth].to_vec()));
                }
            }
        }
        edges
    }

    /// What goes against `order`, which has the top module first, and each edge that is in a cycle.
    fn faults(&self, order: &[&str]) -> Vec<String> {
        let mut edges = self.edges();
        let rank = |module: &Path| order.iter().position(|name| *name == module[0]);
        let mut faults = Vec::new();
        for (from, to) in edges.iter().filter(|(from, _)| from.len() == 1) {
            if rank(from).zip(rank(to)).is_none_or(|(from, to)| from > to) {
                faults.push(format!("{} uses {}", from[0], to[0]));
            }
        }
        // An edge is in no cycle if nothing leads to its start, or from its end.
        loop {
            let (starts, ends): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
            let before = edges.len();
            edges.retain(|(from, to)| ends.contains(from) && starts.contains(to));
            if edges.len() == before {
                break;
            }
        }
        let cycle =
            |(from, to): &(Path, Path)| format!("cycle: {} to {}", from.join("/"), to.join("/"));
        faults.extend(edges.iter().map(cycle));
        faults
    }
}

#[test]
fn modules_use_only_those_below_them_and_their_files_form_no_cycle() {
    let page = fs::read_to_string(repo().join("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|it| it.starts_with("Modules"));
    let rows = table.unwrap().lines().filter(|row| row.starts_with("| `"));
    let order: Vec<_> = rows.map(|row| row.split('`').nth(1).unwrap()).collect();
    let (sources, root) = (files(&["src"], "*.rs"), repo().join("src"));
    let sources = sources.iter().map(|(path, text)| {
        let file = path.strip_prefix(&root).unwrap();
        (file.to_str().unwrap(), text.as_str())
    });
    let product = Crate::new(sources.filter(|(file, _)| !file.contains("/tests/")));
    for name in &order {
        assert!(product.0.contains_key(&[name.to_string()][..]), "{name}");
    }
    assert_eq!(product.faults(&order), [""; 0]);
}

#[test]
fn a_wrong_import_is_seen_in_every_spelling() {
    let faults = |low: &str, b: &str| {
        let sources = [
            ("lib.rs", "pub use high::Top;"),
            ("high.rs", "pub struct Top;"),
            ("low/mod.rs", &format!("use a::A; {low}")),
            ("low/a.rs", "use super::b::B;"),
            ("low/b.rs", b),
        ];
        Crate::new(sources).faults(&["high", "low"])
    };
    assert_eq!(faults("use std::fs;", "use std::io;"), [""; 0]);
    for upward in [
        "use crate::{low::b, high::{self, Top}};",
        "use crate::Top;",
        "use super::high::*;",
        "fn f() { crate::high::g(); }",
        "fn f() { vec![crate::Top]; }",
    ] {
        assert_eq!(faults(upward, ""), ["low uses high"], "{upward}");
    }
    for back in ["use super::A;", "use crate::low::{a::A};"] {
        assert_eq!(
            faults("", back),
            ["cycle: low/a to low/b", "cycle: low/b to low/a"]
        );
    }
}
