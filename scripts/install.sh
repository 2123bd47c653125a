# shellcheck shell=bash
# What the other scripts share: they run in the repository's root, and install what is missing.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools that are not system packages. Git ignores this folder.
declare -r tools="$PWD/.tools"

say() { printf '\n==> %s\n' "$*" >&2; }

give_up() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_install() {
    command -v apt-get >/dev/null || return 1
    ((EUID == 0)) || { command -v sudo >/dev/null && sudo true; }
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# Fetches apt's package lists, at most once a run.
declare -i lists_fetched=0
apt_update() {
    if ((!lists_fetched)) && can_install; then
        as_root apt-get update -qq
    fi
    lists_fetched=1
}

is_offered() {
    apt_update
    [[ $(LC_ALL=C apt-cache policy "$1") == *Candidate:\ [0-9]* ]]
}

# Installs the named packages from the system's sources and Debian 12's together. The newer version of
# each wins, and apt's own settings and lists stay as they are.
install_with_debian12() {
    local -r state=$(mktemp --directory)
    local -ra options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::State::Lists=$state"
        -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Get::List-Cleanup=false)
    chmod go+rx "$state"
    {
        [[ ! -e /etc/apt/sources.list ]] || cat /etc/apt/sources.list
        echo 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main'
    } >"$state/sources.list"
    as_root apt-get "${options[@]}" update
    apt_get_install "${options[@]}" "$@"
    as_root rm -rf "$state"
}

apt_get_install() {
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# Installs those of the named Debian packages that are missing, or says which they are.
apt_install() {
    local -a missing=() dropped=()
    local package
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    can_install ||
        give_up "cannot install packages here. Install these, or your system's equivalents: ${missing[*]}"
    say "Installing ${missing[*]}"
    for package in "${missing[@]}"; do
        is_offered "$package" || dropped+=("$package")
    done
    if ((${#dropped[@]} == 0)); then
        apt_get_install "${missing[@]}"
    elif grep --quiet '^ID=debian$' /etc/os-release; then
        # Debian 13 has no LLVM 15, the last there that writes SPIR, and no Oclgrind or ocloc.
        say "This release lacks ${dropped[*]}, so they come from Debian 12"
        install_with_debian12 "${missing[@]}"
    else
        give_up "this system has no packages of these names. Install its equivalents: ${dropped[*]}"
    fi
}

# Installs a Debian package if this release has it.
apt_install_if_offered() {
    if ! is_installed "$1" && is_offered "$1"; then apt_install "$1"; fi
}

# Makes the folder .tools/$1 with the command that follows, unless an earlier run finished it.
provide() {
    local -r folder="$tools/$1"
    shift
    [[ -e $folder/.complete ]] && return 0
    say "Installing into $folder"
    rm -rf "$folder"
    mkdir -p "$tools"
    "$@" "$folder"
    touch "$folder/.complete"
}

# For `provide`: installs the Python packages named before the folder.
pip_packages() {
    python3 -m pip --version >/dev/null 2>&1 || apt_install python3-pip
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
        --target "${!#}" "${@:1:$#-1}"
}

# For `provide`: makes a conda-forge environment of the packages and options before the folder.
conda_environment() {
    command -v micromamba >/dev/null || give_up "this needs micromamba, to install from conda-forge: ${*:1:$#-1}"
    micromamba create --quiet --yes --override-channels --channel conda-forge \
        --prefix "${!#}" "${@:1:$#-1}"
}

# Makes .tools/vendors/$1, with which OCL_ICD_VENDORS shows the driver library $2 alone.
register_driver() {
    mkdir -p "$tools/vendors/$1"
    printf '%s\n' "$2" >"$tools/vendors/$1/$1.icd"
}
