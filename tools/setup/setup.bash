# What the set-up scripts share: installing Debian or Ubuntu packages, and building.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export BUILD=${BUILD:-$ROOT/build}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The packages of one list in this folder.
packages_for() {
    sed 's/#.*//' "$ROOT/tools/setup/$1.packages" | xargs -n 1
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

has_jdk() {
    [[ -x ${JAVA_HOME:-}/bin/javac ]] || command -v javac >/dev/null
}

# install_packages LIST...: asks for root only if something is missing.
install_packages() {
    local list package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu: install what tools/setup/*.packages list." >&2
        return
    fi
    for list; do
        for package in $(packages_for "$list"); do
            is_installed "$package" || missing+=("$package")
        done
    done
    has_jdk || missing+=(default-jdk-headless)
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build TARGET [CONFIGURE_OPTION...]
build() {
    echo "Building in $BUILD"
    [[ -x $ROOT/configure && -f $ROOT/Makefile.in ]] || (cd "$ROOT" && autoreconf -i)
    mkdir -p "$BUILD"
    # A relative path, because configure refuses a source folder with a space in its name.
    (cd "$BUILD" && "$(realpath --relative-to=. "$ROOT")/configure" --quiet "${@:2}")
    make -s -C "$BUILD" -j"$(nproc)" "$1" | sed -u '/^  [A-Z]\+  */d'
}
