//! How to install each part of OpenCL, for each system.

use super::System;
use std::{fs, path::Path};

/// Something that a machine may lack.
pub(crate) struct InstallHint {
    what: &'static str,
    /// Package names, in the order of [`MANAGERS`].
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
        packages: ["pocl-opencl-icd", "pocl", "pocl", "pocl", "pocl", "pocl"],
        apple: "macOS has drivers built in, except in virtual machines; `brew install pocl` adds one",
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
        windows: "`winget install LLVM.LLVM`",
        android: "`pkg install clang` in Termux",
    };

    /// `spirv-val`.
    pub(crate) const SPIRV_TOOLS: Self = Self {
        what: "SPIRV-Tools",
        packages: ["spirv-tools"; MANAGERS.len()],
        apple: "`brew install spirv-tools`",
        windows: "they come with the Vulkan SDK, `winget install KhronosGroup.VulkanSDK`",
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
            "spirv-llvm-translator",
            "spirv-llvm-translator",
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
        let mut ids = fields
            .filter(|(key, _)| matches!(*key, "ID" | "ID_LIKE"))
            .flat_map(|(_, ids)| ids.trim_matches(['"', '\'']).split(' '));
        let known = ids.find_map(|id| MANAGERS.iter().position(|(ids, _)| ids.contains(&id)));
        let [debian, fedora, arch, ..] = self.packages;
        match known {
            Some(index) => format!("`{} {}`", MANAGERS[index].1, self.packages[index]),
            None => format!(
                "the package is `{debian}` on Debian and Ubuntu, `{fedora}` on Fedora and `{arch}` on Arch"
            ),
        }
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
        assert_eq!(command(rocky), "`sudo dnf install ocl-icd`");
        assert!(command("ID=gentoo\nVERSION_ID=arch").contains("`ocl-icd` on Fedora"));
    }
}
