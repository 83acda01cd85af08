# The real Pajé readers. Each exits 0 after some errors, so what it prints counts too.

# pajeng_accepts FILE
pajeng_accepts() {
    local said
    if [[ -s $1 ]] && said=$(timeout 120 pj_dump -q "$1" 2>&1) && [[ -z $said ]]; then
        return 0
    fi
    echo "PajeNG rejects $1: ${said:-it is empty}" >&2
    return 1
}

# vite_accepts FILE
vite_accepts() {
    local file folder status=0
    file=$(realpath -e "$1") || return 1
    # ViTE writes log.txt where it runs, and its settings under the home folder.
    folder=$(mktemp -d)
    (cd "$folder" && HOME=$folder XDG_RUNTIME_DIR=$folder QT_QPA_PLATFORM=offscreen \
        timeout 120 vite "$file" -e out.svg >said.txt 2>&1) || status=1
    grep -qxF '0 errors and 0 warnings were found during parsing.' "$folder/said.txt" || status=1
    if ((status != 0)); then
        echo "ViTE rejects $1:" >&2
        tail -n 20 "$folder"/*.txt >&2
    fi
    rm -rf "$folder"
    return "$status"
}

# viewers_accept FILE
viewers_accept() {
    pajeng_accepts "$1" && vite_accepts "$1"
}
