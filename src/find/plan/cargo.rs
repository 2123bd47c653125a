//! A plan as Cargo's directives.

use super::{Linkage, Plan};
use crate::sys::{Directive, Env, System};
use crate::{find::library::VERSIONS, find::report::Report, interface::Version};

/// Bundled, each crate that links the archive would bring its own copy of every function.
const WHOLE_ARCHIVE: &str = "static:-bundle,+whole-archive,+verbatim";

impl Plan {
    /// All that Cargo is told.
    pub(crate) fn directives(&self, report: &Report, env: &Env) -> Vec<Directive> {
        let mut directives = self.link_directives(report);
        directives.extend(cfg_directives(report.version));
        let found = [report.library(), report.header()].into_iter().flatten();
        directives.extend(found.map(|path| Directive::WatchPath(path.to_owned())));
        directives.extend(Directive::watch_variables(env));
        directives
    }

    pub(crate) fn link_directives(&self, report: &Report) -> Vec<Directive> {
        let mut directives = Vec::new();
        let mut set = |key, value| directives.push(Directive::Setting(key, value));
        let is_framework = self.links.iter().any(|it| it.linkage == Linkage::Framework);
        for folder in self.link_files().filter_map(|file| file.parent()) {
            let kind = if is_framework { "framework" } else { "native" };
            set("rustc-link-search", format!("{kind}={}", folder.display()));
        }
        for link in &self.links {
            let name = &link.name;
            let library = match link.linkage {
                Linkage::Dynamic => format!("dylib={name}"),
                // opencl-sys and cl-sys declare a DLL, and so call `__imp_clFlush`. A linker takes
                // `clFlush` for that, but searches no archive for it. rustc refuses modifiers on a
                // name that the crate links too, so this has the file's.
                Linkage::Static if report.target.is_msvc() => format!("{WHOLE_ARCHIVE}={name}.lib"),
                Linkage::Static => format!("static={name}"),
                Linkage::Framework => format!("framework={name}"),
            };
            set("rustc-link-lib", library);
        }
        // GNU's linker resolves from left to right, and C code that the build script compiles
        // after this call comes later on its command line. So the libraries come again at the end.
        if !report.target.is_msvc() && report.target.system != System::Apple {
            for link in &self.links {
                set("rustc-link-arg", format!("-l{}", link.name));
            }
        }
        for argument in self.rpath_arguments() {
            set("rustc-link-arg", argument);
        }
        directives
    }
}

fn cfg_directives(usable: Version) -> Vec<Directive> {
    let values = VERSIONS
        .map(|(version, _)| format!("\"{version}\""))
        .join(", ");
    let declaration = format!("cfg(opencl_at_least, values({values}))");
    let mut directives = vec![Directive::Setting("rustc-check-cfg", declaration)];
    for (version, _) in VERSIONS.iter().filter(|(version, _)| *version <= usable) {
        directives.push(Directive::Setting(
            "rustc-cfg",
            format!("opencl_at_least=\"{version}\""),
        ));
    }
    directives
}
