//! Without source, nothing of the input can be read but what the manual lists.

use super::binaries::embedded_ir;
use super::forge;
use crate::support::{Driver, Run, tree};
use std::{collections::BTreeSet, process::Command};

const HEADER: &str = "// hushComment
#ifndef hushSalt
#define hushSalt 12648430
#endif
#define hushUnused 7654321
#define hushFloat 1234.5678f
#define hushFunction(hushMacroParameter) hushMacroParameter
enum hushEnum { hushEnumerator = 9876543 };
enum { hushAnonymous = 8765432 };
typedef enum { hushPassed = 7777777 } shownEnum;
typedef float hushAlias;
typedef struct { int hushUnusedMember; } hushUnusedStruct;
typedef struct { int hushInnerMember; } typeInner;
#if hushSalt > 6543210
typedef struct { int shownField; } shownStruct;
#endif
#ifdef __hushVendor
#endif
#define ANNOTATED __attribute__((annotate(\"note\")))
constant int globalTable[2] = { 3, 4 };
int globalHelper(int hushParameter) { int hushLocal ANNOTATED = hushParameter; return hushLocal * 3; }
";
const SOURCE: &str = "#include \"hushFolder/hushHeader.h\"
kernel void shownKernel(global hushAlias *shownArgument, shownStruct s, shownEnum e, int n) {
    local int hushTile[4];
    constant int hushInnerTable[3] = { 5, 6, 7 };
    int hushArray[4] = { 1, 2, 3, 9 };
    typeInner hushValue = { n };
    hushTile[n] = globalHelper(hushValue.hushInnerMember) + hushDefine + shownRunTime;
    barrier(CLK_LOCAL_MEM_FENCE);
hushLabel:
    *shownArgument = hushFunction(hushTile[s.shownField] + globalTable[e] + hushInnerTable[n] + hushArray[n]);
}
";
const LITERALS: [&str; 7] = [
    "12648430", "7654321", "1234.567", "9876543", "8765432", "7777777", "6543210",
];

/// The input's words that start with `hush`, `type` or `global`, and its literals, that a pack has.
pub fn readable(emit: &str, prepare: impl Fn(&mut Command) -> &mut Command) -> BTreeSet<String> {
    let folder = tree(&[
        ("hushRoot/shown.cl", SOURCE),
        ("hushRoot/hushFolder/hushHeader.h", HEADER),
    ]);
    let words = format!(
        "compile hushRoot/shown.cl -o p -D hushDefine=1 --runtime-define shownRunTime=1 {emit}"
    );
    prepare(&mut forge(folder.path(), &words)).ok();
    let pack = super::unpacked(&folder.path().join("p"));
    let text = String::from_utf8_lossy(&pack).into_owned() + &embedded_ir(&pack);
    assert!(text.contains("shownKernel"));
    let input = [HEADER, SOURCE, "hushRoot"].concat();
    let names = input.split(|c: char| !c.is_alphanumeric());
    let names = names.filter(|word| word.contains(char::is_uppercase));
    let secrets = names.filter(|word| {
        ["hush", "type", "global"]
            .iter()
            .any(|start| word.starts_with(start))
    });
    secrets
        .chain(LITERALS)
        .filter(|word| text.contains(word))
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_pack_without_source_has_only_the_names_that_the_manual_lists() {
    assert!(readable("--emit source", |it| it).len() > 30);
    // A module may name struct types and the device macros that it assumes. SPIR also names
    // functions and file-scope variables, and ocloc the types of arguments as they were written.
    for (emit, driver, allowed) in [
        ("--emit spirv", Driver::Intel, &["type", "hushVendor"][..]),
        ("--emit binary", Driver::Intel, &["type"]),
        (
            "--emit spir",
            Driver::Pocl,
            &["type", "global", "hushVendor"],
        ),
        ("--emit binary", Driver::Pocl, &["type", "global"]),
        (
            "--emit binary --intel-gpu tgllp",
            Driver::Pocl,
            &["hushAlias", "global"],
        ),
        (
            "--emit binary --amd-gpu gfx1030",
            Driver::Pocl,
            &["hushAlias", "global"],
        ),
    ] {
        let mut found = readable(emit, |it| it.on(driver));
        found.retain(|word| !allowed.iter().any(|start| word.starts_with(start)));
        assert!(found.is_empty(), "{emit} on {driver:?}: {found:?}");
    }
}
