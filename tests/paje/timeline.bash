# Draws timelines, and reads them back through PajeNG.

load ../paje/viewers

# draw [OPTION...] INPUT: writes run.paje, and its messages to said.txt. Both viewers must load it.
draw() {
    jrastro2paje "$@" >run.paje 2>said.txt || fail "$(<said.txt)" || return
    viewers_accept run.paje || return
    awk '$1 ~ /^([6-9]|1[0-6])$/ { if ($2 < last) exit 1; last = $2 }' run.paje ||
        fail "run.paje is out of time order"
    pj_dump -l 9 run.paje | tr -d '"' >entities.txt
}

# entities KIND TYPE AWK_EXPRESSION: that, sorted, for each entity of run.paje. Times are in ns.
entities() {
    awk -F ', ' -v kind="$1" -v type="$2" -v OFS='|' \
        "function ns(s) { return sprintf(\"%.0f\", s * 1e9) }
         \$1 == kind && (type == \"\" || \$3 == type) { print $3 }" entities.txt | LC_ALL=C sort
}

# shellcheck disable=SC2016 # awk's fields
{
    # states TYPE: row|start|end|depth|value
    states() { entities State "$1" '$2, ns($4), ns($5), $7 + 0, $8'; }
    # links [TYPE]: owner|type|start|end|from|to
    links() { entities Link "${1:-}" '$2, $3, ns($4), ns($5), $8, $9'; }
    # instants TYPE: row|time|value
    instants() { entities Event "$1" '$2, ns($4), $5'; }
    # levels TYPE: row|start|value
    levels() { entities Variable "$1" '$2, ns($4), $7 + 0'; }
    # rows TYPE: parent|name
    rows() { entities Container "$1" '$2, $7'; }
    # row_names TYPE
    row_names() { entities Container "$1" '$7'; }
}
