# shellcheck shell=bash
# Sourced by the ARM64 scripts, to unpack Debian's packages of any architecture without root.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# private_apt ARCHITECTURE apt-get|apt-cache ARGUMENTS...
# Keeps its lists in the scratch folder, so the system's lists and architectures stay as they are.
private_apt() {
    local state=$scratch/apt-$1
    mkdir -p "$state"/{lists,archives}/partial
    "$2" -o APT::Architecture="$1" -o APT::Architectures="$1" -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state" -o Debug::NoLocking=true \
        "${@:3}"
}

# unpack ARCHITECTURE FOLDER PACKAGE...
unpack() {
    local downloads archive
    downloads=$(mktemp -d -p "$scratch")
    (cd "$downloads" && private_apt "$1" apt-get -qq download "${@:3}")
    for archive in "$downloads"/*.deb; do
        dpkg -x "$archive" "$2"
    done
}

# An unrelated source that fails must not stop this; a package that is missing will.
update_lists() {
    command -v apt-get >/dev/null || {
        echo "error: there is no apt-get; see the top of $0" >&2
        exit 1
    }
    private_apt "$1" apt-get -qq update 2>"$scratch/apt.log" || cat "$scratch/apt.log" >&2
}
