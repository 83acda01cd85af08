# Unpacks Debian packages into a folder, with an apt state of its own. So those of another
# architecture or suite stay away from the machine's packages.

# unpack_packages FOLDER ARGUMENT...: the arguments are apt-get's options, `--`, and the packages.
unpack_packages() {
    local folder=$1 state=$1.apt options=() package target link
    for ((; $# > 1; )); do
        shift
        [[ $1 != -- ]] || break
        options+=("$1")
    done
    options+=(-qq -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true
        -o Dir::State="$state" -o Dir::State::status=/dev/null
        -o Dir::Cache="$state" -o Dir::Cache::archives="$state/archives")
    mkdir -p "$state"/{lists,archives}/partial "$folder.new"
    apt-get "${options[@]}" update
    apt-get "${options[@]}" install -y --download-only --no-install-recommends "${@:2}"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder.new"
    done
    # Absolute links would lead out of the folder.
    find "$folder.new" -lname '/*' -printf '%l\0%p\0' |
        while read -rd '' target && read -rd '' link; do ln -sfn "$folder$target" "$link"; done
    mv "$folder.new" "$folder"
    rm -r "$state"
}
