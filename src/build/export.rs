//! The copy of a build's pack in `CLFORGE_EXPORT_DIR`, which other builds may share.

use super::Context;
use crate::error::{Error, Result};
use crate::pack::Pack;
use crate::sys::{self, Directive, Hash};
use std::fs::{self, File};
use std::path::Path;

/// Writes `NAME.clpack`, or `NAME.CRATE.clpack` if another crate has that name here.
pub(super) fn write(pack: &Pack, folder: &Path, cx: &Context<'_>) -> Result<Vec<Directive>> {
    let [mut package, version] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|it| cx.env.text(it).unwrap_or_default());
    let place = Hash::of([cx.root.as_os_str().as_encoded_bytes()]).to_string();
    let claim = folder.join(format!(".{}.crate", cx.name));
    let first = first_claimant(&claim, &format!("{package} {version} {place}"));
    let first = first.map_err(|cause| Error::io("write", &claim, cause))?;
    let (owner, rest) = first.split_once(' ').unwrap_or_default();
    // A crate stays the same when it moves or gets a new version, but not both.
    if owner == package && !rest.split(' ').any(|it| it == version || it == place) {
        package = format!("{package}-{version}");
    }
    let mut directives = Vec::new();
    let mut path = folder.join(format!("{}.clpack", cx.name));
    if owner != package {
        path.set_extension(format!("{package}.clpack"));
        directives.push(Directive::Warning(format!(
            "the crate `{owner}` exports `{}.clpack`, so this one exports `{}`; give `compile` another name, or delete `{}` if that crate is gone",
            cx.name,
            path.display(),
            claim.display(),
        )));
    }
    let bytes = pack.to_bytes();
    if fs::read(&path).ok().as_ref() != Some(&bytes) {
        let remedy = "move it away, or set CLFORGE_EXPORT_DIR to another folder";
        sys::check_replaceable(&path, &Pack::starts).map_err(|error| error.help(remedy))?;
        sys::write(&path, &bytes)?;
        // If this fails, the script only runs once more.
        let _ = date_to_start_of_run(&path, cx.out_dir);
    }
    // Cargo keeps one run of the script for each set of features, and would not repeat this one
    // after another has replaced the file.
    directives.extend([path, claim].map(Directive::WatchPath));
    Ok(directives)
}

/// Adds `package` to the file that lists who wants a name, unless it is there, and gives the first.
fn first_claimant(claim: &Path, package: &str) -> std::io::Result<String> {
    let first = || Some(fs::read_to_string(claim).ok()?.lines().next()?.to_owned());
    if first().is_none() {
        claim.parent().map_or(Ok(()), fs::create_dir_all)?;
        // Appending keeps the order of build scripts that run at once.
        let mut file = File::options().append(true).create(true).open(claim)?;
        std::io::Write::write_all(&mut file, format!("{package}\n").as_bytes())?;
        sys::backdate(&file)?;
    }
    Ok(first().unwrap_or_default())
}

/// Cargo reruns a script if a watched file is newer than the start of its last run, which it notes
/// beside `OUT_DIR`. With that date, the file reruns earlier builds' scripts but not this one.
fn date_to_start_of_run(path: &Path, out_dir: &Path) -> Option<()> {
    let stamp = out_dir.ancestors().nth(2)?.join("invoked.timestamp");
    let started = stamp.metadata().ok()?.modified().ok()?;
    let file = File::options().write(true).open(path).ok()?;
    file.set_modified(started).ok()
}
