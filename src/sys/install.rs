//! How to install each part of OpenCL, for each system.

use super::System;
use std::{fs, path::Path};

/// Something that a machine may lack.
pub(crate) struct InstallHint {
    what: &'static str,
    /// Package names, in the order of [`MANAGERS`]. One is empty where no package is known.
    packages: [&'static str; MANAGERS.len()],
    apple: &'static str,
    windows: &'static str,
    android: &'static str,
}

/// The `ID`s of `os-release`, and the command that installs packages there.
const MANAGERS: [(&[&str], &str); 6] = [
    (&["debian", "ubuntu"], "sudo apt install"),
    (&["fedora", "rhel", "centos"], "sudo dnf install"),
    (&["arch"], "sudo pacman -S"),
    (&["alpine"], "apk add"),
    (&["suse", "opensuse"], "sudo zypper install"),
    (&["freebsd"], "pkg install"),
];

impl InstallHint {
    pub(crate) const LOADER: Self = Self {
        what: "an OpenCL loader",
        packages: [
            "ocl-icd-libopencl1",
            "ocl-icd",
            "ocl-icd",
            "opencl-icd-loader",
            "libOpenCL1",
            "ocl-icd",
        ],
        apple: "macOS has one built in, and `xcode-select --install` adds the SDK to link with",
        windows: "`OpenCL.dll` comes with a GPU's driver, or with Intel's CPU Runtime for OpenCL",
        android: "only the maker of a device can provide `libOpenCL.so` on it",
    };

    pub(crate) const CPU_DRIVER: Self = Self {
        what: "your GPU's OpenCL driver, or one for the CPU",
        packages: ["pocl-opencl-icd", "pocl", "pocl", "", "pocl", "pocl"],
        apple: "macOS has drivers built in, except in virtual machines; there, `brew install pocl`, and \
                since only Homebrew's loader reads it, \
                `export OPENCL_DYLIB_PATH=\"$(brew --prefix opencl-icd-loader)/lib/libOpenCL.dylib\"`",
        windows: "get the GPU maker's driver, or Intel's CPU Runtime for OpenCL",
        android: "only the maker of a device can provide a driver for it",
    };

    /// The C headers and the C++ one.
    pub(crate) const HEADERS: Self = Self {
        what: "the OpenCL headers",
        packages: [
            "opencl-headers",
            "opencl-headers",
            "opencl-headers opencl-clhpp",
            "opencl-headers",
            "opencl-headers opencl-cpp-headers",
            "opencl",
        ],
        apple: "`xcode-select --install`, or `brew install opencl-headers opencl-clhpp-headers`",
        windows: "`vcpkg install opencl`, or unpack Khronos's OpenCL SDK and set OPENCL_ROOT to it",
        android: "the NDK has none, so set CLFORGE_INCLUDE_DIR to a copy of Khronos's OpenCL-Headers",
    };

    pub(crate) const CLANG: Self = Self {
        what: "clang",
        packages: ["clang", "clang", "clang", "clang", "clang", "llvm"],
        apple: "`brew install llvm`, since Apple's clang cannot write SPIR-V",
        // LLVM's own release has neither a SPIR-V back end nor llvm-spirv.
        windows: "`conda install -c conda-forge clang llvm-spirv`",
        android: "`pkg install clang` in Termux",
    };

    /// `spirv-val`.
    pub(crate) const SPIRV_TOOLS: Self = Self {
        what: "SPIRV-Tools",
        packages: ["spirv-tools"; MANAGERS.len()],
        apple: "`brew install spirv-tools`",
        windows: "they come with the Vulkan SDK",
        android: "`pkg install spirv-tools` in Termux",
    };

    /// `llvm-spirv`.
    pub(crate) const SPIRV_TRANSLATOR: Self = Self {
        what: "llvm-spirv of clang's own version",
        packages: [
            "llvm-spirv-VERSION",
            "spirv-llvm-translator-tools",
            "spirv-llvm-translator",
            "spirv-llvm-translator",
            "libLLVMSPIRVLib-devel",
            "spirv-llvm-translator-llvmVERSION",
        ],
        apple: "`brew install spirv-llvm-translator`",
        windows: "`conda install -c conda-forge llvm-spirv`",
        android: "`pkg install spirv-llvm-translator` in Termux",
    };

    /// What to do on this machine, as a clause that starts with "install".
    pub(crate) fn remedy(&self) -> String {
        self.remedy_on(System::CURRENT, Path::new("/"))
    }

    /// What to do on a machine of `system` whose files are under `root`.
    pub(crate) fn remedy_on(&self, system: System, root: &Path) -> String {
        let how = match system {
            System::Apple => self.apple.to_owned(),
            System::Windows => self.windows.to_owned(),
            System::Android => self.android.to_owned(),
            System::Linux | System::Bsd => {
                let release = fs::read_to_string(root.join("etc/os-release"));
                let fallback = if system == System::Bsd {
                    "ID=freebsd"
                } else {
                    ""
                };
                self.command(release.as_deref().unwrap_or(fallback))
            }
        };
        format!("install {}: {how}", self.what)
    }

    fn command(&self, os_release: &str) -> String {
        let fields = os_release.lines().filter_map(|line| line.split_once('='));
        let ids: Vec<_> = fields
            .filter(|(key, _)| matches!(*key, "ID" | "ID_LIKE"))
            .flat_map(|(_, ids)| ids.trim_matches(['"', '\'']).split(' '))
            .collect();
        let position = |id| MANAGERS.iter().position(|(ids, _)| ids.contains(id));
        let known = ids.iter().find_map(position);
        let mut how = match known.filter(|&index| !self.packages[index].is_empty()) {
            Some(index) => format!("`{} {}`", MANAGERS[index].1, self.packages[index]),
            None => format!(
                "look among this system's packages; Debian's is `{}`",
                self.packages[0]
            ),
        };
        if how.contains("VERSION") {
            how += ", where VERSION is clang's major version";
        }
        if ids.contains(&"rhel") {
            how += ", which may need an extra repository such as EPEL";
        }
        how
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derived_distribution_gets_the_command_of_its_parent() {
        let command = |release| InstallHint::LOADER.command(release);
        let mint = "NAME=\"Linux Mint\"\nID=linuxmint\nID_LIKE=\"ubuntu debian\"\n";
        assert_eq!(command(mint), "`sudo apt install ocl-icd-libopencl1`");
        let rocky = "ID=\"rocky\"\r\nID_LIKE=\"rhel centos fedora\"\r\n";
        assert!(command(rocky).starts_with("`sudo dnf install ocl-icd`, which may need"));
    }

    #[test]
    fn a_package_that_is_not_known_gets_general_words() {
        for release in ["ID=gentoo\nVERSION_ID=arch", "ID=alpine"] {
            let how = InstallHint::CPU_DRIVER.command(release);
            assert!(
                how.starts_with("look among this system's packages"),
                "{how}"
            );
        }
    }

    #[test]
    fn a_remedy_names_every_step_and_the_package_that_holds_the_program() {
        let on = |hint: InstallHint, system| hint.remedy_on(system, Path::new("/no/root"));
        assert!(on(InstallHint::CPU_DRIVER, System::Apple).contains("OPENCL_DYLIB_PATH"));
        assert!(on(InstallHint::CLANG, System::Windows).contains("clang llvm-spirv"));
        let freebsd = on(InstallHint::SPIRV_TRANSLATOR, System::Bsd);
        assert!(freebsd.contains("translator-llvmVERSION`, where VERSION is"));
        let suse = InstallHint::SPIRV_TRANSLATOR.command("ID_LIKE=\"opensuse suse\"");
        assert_eq!(suse, "`sudo zypper install libLLVMSPIRVLib-devel`");
    }
}
