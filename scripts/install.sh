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

# Installs those of the named Debian packages that are missing, or says which they are.
apt_install() {
    local -a missing=()
    local package
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    can_install ||
        give_up "cannot install packages here. Install these, or your system's equivalents: ${missing[*]}"
    say "Installing ${missing[*]}"
    apt_update
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs a Debian package if this release has it.
apt_install_if_offered() {
    is_installed "$1" && return 0
    apt_update
    if apt-cache show "$1" >/dev/null 2>&1; then apt_install "$1"; fi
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

# For `provide`: makes a conda-forge environment of the packages named before the folder.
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
