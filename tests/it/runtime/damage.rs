//! Damaged files, killed writers and racing processes.

use super::rig::{Rig, again, answering, files, pack_bytes, part};
use crate::support::Driver::{Intel, Oclgrind, Pocl};
use crate::support::{Run, assert_has, on_drivers, tree};
use clforge::{Kind, LoadOptions, Program, Programs};
use std::{fs, thread};

/// A copy that is cut short, has a run zeroed, has one byte changed, or has grown.
fn damaged(whole: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    // The header and the records are a small part of the file, so they are aimed at.
    let reach = [100, 1000, whole.len()][rng.usize(..3)];
    let place = rng.usize(..reach.min(whole.len()));
    match rng.u8(..8) {
        0 => bytes.truncate(place),
        1 => bytes[place..rng.usize(place..=whole.len())].fill(0),
        2 => bytes.insert(place, rng.u8(..)),
        _ => bytes[place] ^= rng.u8(1..),
    }
    bytes
}

/// PoCL is the driver that crashes on a damaged binary.
#[test]
fn a_thousand_corruptions_give_no_crash_and_no_wrong_result() {
    on_drivers(&[Pocl], |_| {
        let (rig, text) = (Rig::new(), answering("42"));
        let mut rng = fastrand::Rng::with_seed(6);

        let whole = pack_bytes(&[("a.cl", &text)], &["--device", "0"]);
        let mut outcomes = Vec::new();
        for _ in 0..500 {
            let kinds = [Kind::Binary, Kind::Source];
            // Most rounds leave out the slow way back.
            let kinds = kinds
                .into_iter()
                .take(if rng.u8(..20) == 0 { 2 } else { 1 });
            let options = LoadOptions::new().kinds(kinds);
            let programs = Programs::from_bytes(damaged(&whole, &mut rng));
            let loaded = programs.and_then(|p| p.load_with("a", &rig.context, &options));
            outcomes.push(loaded.ok().map(|program| {
                assert_eq!(rig.answer(&program), 42);
                program.report().loaded_from()
            }));
        }
        for outcome in [None, Some(Kind::Source)] {
            assert!(outcomes.contains(&outcome), "{outcome:?}");
        }

        let folder = tree(&[]);
        let options = LoadOptions::new().cache_dir(folder.path());
        rig.build(&text, &options).save_to_cache().unwrap();
        let entry = &files(folder.path())[0];
        let whole = fs::read(entry).unwrap();
        for round in 0..500 {
            let bytes = damaged(&whole, &mut rng);
            let harmed = bytes != whole;
            fs::write(entry, bytes).unwrap();
            if round % 50 == 0 {
                assert_eq!(rig.answer(&rig.build(&text, &options)), 42);
            } else {
                let only_cache = options.clone().kinds([Kind::Cache]);
                let loaded = Program::from_source(&rig.context, &text, &only_cache);
                assert_eq!(loaded.is_err(), harmed, "round {round}");
            }
            assert_eq!(entry.exists(), !harmed, "round {round}");
        }
    });
}

/// A limit on the size of files kills the writer at a chosen byte. Oclgrind is quick to start, and
/// writes no files of its own.
#[test]
fn a_hundred_kills_during_a_write_leave_the_cache_sound() {
    on_drivers(&[Oclgrind], |_| {
        let (rig, text) = (Rig::new(), answering("42"));
        let in_folder = |folder: &str| LoadOptions::new().cache_dir(folder);
        if let Some(folder) = part() {
            let program = rig.build(&text, &in_folder(&folder).kinds([Kind::Source]));
            println!("saved: {:?}", program.save_to_cache());
            return assert_eq!(rig.answer(&program), 42);
        }
        let root = tree(&[]);
        let folder = root.path().to_str().unwrap();
        let check = |kind| {
            let program = rig.build(&text, &in_folder(folder));
            assert_eq!(
                (program.report().loaded_from(), rig.answer(&program)),
                (kind, 42)
            );
        };
        again(&[], folder).ok();
        let entry = &files(root.path())[0];
        let length = fs::metadata(entry).unwrap().len();
        let mut rng = fastrand::Rng::with_seed(7);
        // The first half would replace an entry, and the second would make one.
        for kind in [Kind::Cache, Kind::Source] {
            for _ in 0..50 {
                let limit = format!("--fsize={}", rng.u64(..length));
                let ran = again(&["prlimit", "--core=0", &limit], folder).run();
                assert_eq!(ran.code, None, "{}", ran.text());
                check(kind);
            }
            let _ = fs::remove_file(entry);
        }
        assert_eq!(
            files(root.path()).len(),
            100,
            "each died with its file open"
        );

        // With the signal ignored, the write fails as on a full disk.
        let full = again(&["--ignore-signal=XFSZ", "prlimit", "--fsize=100"], folder).ok();
        assert_has(&full.stdout, &["saved: Err(cannot write"]);
        assert_eq!(files(root.path()).len(), 100);
        again(&[], folder).ok();
        check(Kind::Cache);
    });
}

#[test]
fn eight_processes_share_one_cache() {
    on_drivers(&[Intel], |_| {
        if let Some(folder) = part() {
            let (rig, options) = (Rig::new(), LoadOptions::new().cache_dir(folder));
            for expected in [None, Some(Kind::Cache)] {
                let program = rig.build(&answering("42"), &options);
                assert_eq!(rig.answer(&program), 42);
                assert!(expected.is_none_or(|kind| kind == program.report().loaded_from()));
            }
            return;
        }
        let root = tree(&[]);
        let folder = &root.path().join("not/yet/there");
        thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| again(&[], folder).ok()))));
        assert_eq!(files(folder).len(), 1);
    });
}
