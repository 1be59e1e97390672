# shellcheck shell=bash
# Sourced by the ARM64 scripts. Leaves a `cargo` on PATH that builds for $target.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# tourlab itself looks here too, for what --target aarch64 needs.
tools=${TOURLAB_TOOLS:-${XDG_DATA_HOME:-$HOME/.local/share}/tourlab}
target=aarch64-unknown-linux-gnu

fail() {
    echo "error: $*" >&2
    exit 1
}

# need PROGRAM DEBIAN_PACKAGE
need() {
    command -v "$1" >/dev/null || fail "$1 is missing; run: sudo apt-get install $2"
}

has_target() {
    local libraries
    libraries=$(rustc --print target-libdir --target "$target" 2>/dev/null) && [[ -d $libraries ]]
}

# The oldest supported Rust, so that these scripts check that promise too.
use_conda_rust() {
    local version prefix
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    prefix=$tools/rust-$version
    if [[ ! -d $prefix/lib/rustlib/$target ]]; then
        command -v micromamba >/dev/null ||
            fail "Rust has no $target library; run \`rustup target add $target\`, or install micromamba"
        echo "Installing Rust $version for $target into $prefix" >&2
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
            "rust=$version" "rust-std-$target=$version" >&2
    fi
    # Only Rust's own programs: the prefix also holds a C toolchain that must not shadow the system's.
    mkdir -p "$prefix/rust-only"
    ln -sf "$prefix"/bin/{cargo,rustc,rustdoc} "$prefix/rust-only/"
    ln -sfn "$prefix/rust-only" "$tools/rust-aarch64"
    export PATH=$prefix/rust-only:$PATH
}

cd "$root" || exit 1
if [[ $(uname -m) != aarch64 ]]; then
    need aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
    [[ -e /usr/aarch64-linux-gnu/lib/libc.a ]] ||
        fail "the ARM64 C library is missing; run: sudo apt-get install libc6-dev-arm64-cross"
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
fi
if ! has_target; then
    if compgen -G "$tools/rust-*/lib/rustlib/$target" >/dev/null ||
        ! timeout 120 rustup target add "$target" >/dev/null 2>&1; then
        use_conda_rust
    fi
fi
# A folder of its own, so that a second compiler does not evict the native build.
target_dir=${CARGO_TARGET_DIR:-$root/target}/arm64
# shellcheck disable=SC2034 # The scripts that source this one use it.
for_arm64=(--target "$target" --target-dir "$target_dir")
