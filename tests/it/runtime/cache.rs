//! The run-time cache, and `clforge cache`.

use super::rig::{Rig, again, answering, assert_fails, files, part};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::{Run, assert_has, clforge, on_drivers, tree, write};
use clforge::{Kind, LoadOptions};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};
use std::{fs, path::Path};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn age(path: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 86_400);
    fs::File::open(path).unwrap().set_modified(then).unwrap();
}

#[test]
fn a_second_load_comes_from_the_cache_unless_anything_differs() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |driver| {
        let rig = Rig::new();
        let root = tree(&[]);
        let folder = root.path().join("new/cache");
        let options = || LoadOptions::new().cache_dir(&folder).define("A", 1);
        let check = |expression, options: LoadOptions, kind, answer| {
            let program = rig.build(&answering(expression), &options);
            assert_eq!(
                program.report().loaded_from(),
                kind,
                "{:#}",
                program.report()
            );
            assert_eq!(rig.answer(&program), answer);
            program
        };
        let first = check("A", options(), Kind::Source, 1);
        assert_eq!(folder.exists(), matches!(driver, Intel | Rusticl));
        first.save_to_cache().unwrap();
        assert_eq!((mode(&folder), mode(&files(&folder)[0])), (0o700, 0o600));

        check("A", options(), Kind::Cache, 1);
        check("A + 1", options(), Kind::Source, 2);
        check("A", options().define("A", 3), Kind::Source, 3);
        check("A", options().option("-cl-mad-enable"), Kind::Source, 1);
        let with_folder = check("A", options().option("-I include"), Kind::Source, 1);
        with_folder.save_to_cache().unwrap();
        check("A", options().option("-I include"), Kind::Cache, 1);
        let uncached = check("A", options().no_cache(), Kind::Source, 1);
        assert_fails(uncached.save_to_cache(), &["turned off"]);
    });
}

#[test]
fn source_that_includes_a_file_is_never_stale() {
    on_drivers(&[Intel], |_| {
        let rig = Rig::new();
        let root = tree(&[]);
        let options = LoadOptions::new().cache_dir(root.path().join("cache"));
        let options = options.option(format!("-I {}", root.path().display()));
        let text = format!("# include \"value.h\"\n{}", answering("VALUE"));
        for value in [1, 2] {
            write(
                root.path().join("value.h"),
                format!("#define VALUE {value}\n"),
            );
            let program = rig.build(&text, &options);
            assert_eq!(rig.answer(&program), value);
            assert_has(&format!("{:#}", program.report()), &["includes files"]);
        }
    });
}

#[test]
fn an_unsafe_or_unusable_folder_costs_only_the_speed_up() {
    on_drivers(&[Rusticl], |_| {
        let rig = Rig::new();
        let root = tree(&[("file", "")]);
        let load = |folder: &Path| {
            let program = rig.build(&answering("5"), &LoadOptions::new().cache_dir(folder));
            assert_eq!(rig.answer(&program), 5);
            format!("{:#}", program.report())
        };
        assert_has(&load(&root.path().join("file/cache")), &["from source"]);

        let folder = root.path().join("cache");
        load(&folder);
        let entry = &files(&folder)[0];
        for (path, open, private) in [(&folder, 0o770, 0o700), (entry, 0o606, 0o600)] {
            assert_has(&load(&folder), &["from cache"]);
            set_mode(path, open);
            assert_has(&load(&folder), &["from source", "can be written by others"]);
            set_mode(path, private);
        }
        fs::remove_file(entry).unwrap();
        set_mode(&folder, 0o1777);
        load(&folder);
        assert!(files(&folder).is_empty());
        let shown = clforge()
            .arg("cache")
            .env("CLFORGE_CACHE_DIR", &folder)
            .fails();
        assert_has(&shown.stdout, &["not in use", "chmod"]);
    });
}

#[test]
fn the_least_recently_used_entries_make_room() {
    on_drivers(&[Rusticl], |_| {
        let Some(folder) = part() else {
            let root = tree(&[]);
            let variable = format!("CLFORGE_CACHE_DIR={}", root.path().display());
            return drop(again(&[&variable, "CLFORGE_CACHE_MB=1"], root.path()).ok());
        };
        let (rig, folder) = (Rig::new(), Path::new(&folder));
        let load = |value| {
            rig.build(&answering(value), &LoadOptions::new())
                .report()
                .loaded_from()
        };
        load("1");
        age(&files(folder)[0], 9);
        let [older, newer] = ["a", "b"].map(|digit| format!("{}.clpack", digit.repeat(32)));
        let planted = [
            (older.as_str(), 3, false),
            (newer.as_str(), 2, true),
            (".clforge-1.tmp", 1, false),
            (".clforge-2.tmp", 0, true),
            ("mine.clpack", 9, true),
        ];
        for (name, days, _) in planted {
            write(folder.join(name), vec![0; 600_000]);
            age(&folder.join(name), days);
        }
        assert_eq!(
            [load("1"), load("2"), load("1")],
            [Kind::Cache, Kind::Source, Kind::Cache]
        );
        for (name, _, kept) in planted {
            assert_eq!(folder.join(name).exists(), kept, "{name}");
        }

        assert_eq!(
            clforge().args(["cache", "--json"]).ok().json()["entries"],
            3
        );
        let cleared = clforge().args(["cache", "clear", "--json"]).ok().json();
        assert_eq!(
            (&cleared["removed"], &cleared["bytes"]),
            (&3.into(), &0.into())
        );
        assert_eq!(files(folder), [folder.join("mine.clpack")]);
        let off = clforge().arg("cache").env("CLFORGE_CACHE_DIR", "none").ok();
        assert_has(&off.stdout, &["turned off"]);
        let wrong = clforge()
            .arg("cache")
            .env("CLFORGE_CACHE_MB", "much")
            .fails();
        assert_has(&wrong.stderr, &["CLFORGE_CACHE_MB"]);
    });
}
