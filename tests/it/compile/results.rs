//! Each kind of artifact computes what the source does.

use super::cases::{CASES, OFFSET, enqueue};
use super::{forge, rig::Rig};
use crate::support::{Driver, Run, darktable, on_drivers, repo, tree};
use clforge::{Kind, Programs};

/// `portable` are the kinds that the driver takes. Binaries are made from source, and from those.
fn compare(portable: &[Kind]) {
    let (rig, folder) = (Rig::new(), tree(&[]));
    let pack = |emit: &str, theirs: &[(&str, _)]| {
        let mut command = forge(folder.path(), &format!("compile -o p --emit {emit}"));
        command.args(
            theirs
                .iter()
                .map(|(name, _)| darktable().join(format!("{name}.cl"))),
        );
        command
            .arg(repo().join("tests/it/compile/constructs.cl"))
            .ok();
        Programs::open(folder.path().join("p")).unwrap()
    };
    let kinds: String = portable.iter().map(|kind| format!(",{kind}")).collect();
    let all = pack(&format!("source,binary{kinds}"), &CASES[..3]);
    let discreet = pack("binary", &[]);
    for (name, case) in CASES {
        let kinds = portable.iter().chain([&Kind::Binary]);
        let mut others: Vec<_> = kinds.map(|&kind| (&all, kind)).collect();
        others.extend((name == "constructs").then_some((&discreet, Kind::Binary)));
        let run = |pack, kind| {
            let program = rig.load(pack, name, kind).unwrap();
            case(&rig, &mut |kernel, args, rows| {
                enqueue(&rig, &program, kernel, args, rows);
            })
        };
        let expected = run(&all, Kind::Source);
        assert!(
            expected[..OFFSET].iter().all(|&value| value == 0.0),
            "{name} has no offset"
        );
        assert!(
            expected.iter().filter(|value| value.is_normal()).count() >= 32,
            "{name}"
        );
        for &(pack, kind) in &others {
            println!("{name} from {kind}");
            let found = run(pack, kind);
            for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
                // Compilers may fuse different multiplications with additions.
                let is_close = (found - expected).abs() <= 1e-5 * expected.abs().max(1.0);
                assert!(is_close, "element {index} is {found}, not {expected}");
            }
        }
    }
}

#[test]
fn every_kind_gives_the_results_of_source() {
    on_drivers(&[Driver::Intel, Driver::Pocl], |driver| match driver {
        Driver::Intel => compare(&[Kind::Spirv, Kind::Spir]),
        _ => compare(&[driver.portable()]),
    });
}

#[test]
#[ignore = "needs PoCL 7"]
fn every_kind_gives_the_results_of_source_on_pocl_7() {
    on_drivers(&[Driver::Pocl7], |_| compare(&[Kind::Spirv]));
}
