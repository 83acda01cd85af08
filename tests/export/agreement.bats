# For random runs and windows, every output tells the same story, however the trace is read.

load ../helpers
load ../paje/viewers
load ../paje/timeline

SEEDS=(1 2 3 4 5 6)

# Makes run and run.rst, and sets WINDOW. Every third seed has none.
random_run() {
    rm -rf run
    "$BUILD/tests/core/scene" --random "$1" $((2 + $1)) 8000 run
    jrastro-merge -o run.rst run
    local length from
    length=$(summary_value run.rst duration_ns)
    RANDOM=$1
    from=$((length * (RANDOM % 70) / 100))
    WINDOW=(--from "${from}ns" --to "$((from + length * (5 + RANDOM % 25) / 100))ns")
    (($1 % 3 != 0)) || WINDOW=()
}

# Adds up the other columns by the first, dropping any descriptor from it.
totals() {
    awk '{ sub(/\(.*/, "", $1); calls[$1] += $2; time[$1] += $3 }
         END { for (name in calls) printf "%s %.0f %.0f\n", name, calls[name], time[name] }' | sort
}

export_as() {
    jrastro-export --format "$1" "${WINDOW[@]}" run.rst
}

@test "Pajé, the exports, the dump and the report agree on calls and times" {
    local seed view
    for seed in "${SEEDS[@]}"; do
        random_run "$seed"
        jrastro-stat --report methods --format csv "${WINDOW[@]}" run.rst >methods.csv
        paste <(csv_cell method <methods.csv) <(csv_cell calls <methods.csv) \
            <(csv_cell self_ns <methods.csv) | totals >self.txt
        [[ -s self.txt ]]

        export_as csv >run.csv
        awk -F , '$1 == "call" { print $5, 1, $9 }' run.csv | totals | diff self.txt -
        export_as folded | awk '{ sub(/.*;/, "", $1); print $1, 0, $2 }' | totals |
            diff <(awk '$3 > 0 { print $1, 0, $3 }' self.txt) -

        awk -F , '$1 == "call" { print $5, 1, $8 }' run.csv | totals >whole.txt
        export_as perfetto | jq -r '.traceEvents[] | select(.cat == "call") |
            "\(.name) 1 \(.dur * 1000 | round)"' | totals | diff whole.txt -
        jrastro-dump "${WINDOW[@]}" run.rst |
            sed -n 's/.*\texit\tmethod=\([^\t]*\).*duration_ns=\([0-9]*\).*/\1 1 \2/p' | totals |
            diff whole.txt -
        for view in classes threads; do
            draw --view "$view" "${WINDOW[@]}" run.rst
            states Method | awk -F '|' '{ print $5, 1, $3 - $2 }' | totals | diff whole.txt -
        done
        states 'Thread state' | awk -F '|' '{ print $5, 1, $3 - $2 }' | totals |
            diff <(awk -F , '$1 == "state" { print $5, 1, $8 }' run.csv | totals) -
    done
}

@test "a file, a pipe and the raw directory give the same bytes" {
    local seed command words
    for seed in "${SEEDS[@]}"; do
        random_run "$seed"
        for command in jrastro-dump 'jrastro-export --format '{perfetto,folded,csv} \
            jrastro2paje{,' --view objects',' --max-states 100'}; do
            read -r -a words <<<"$command ${WINDOW[*]}"
            "${words[@]}" run.rst >file.out
            "${words[@]}" < <(cat run.rst) | cmp file.out -
            "${words[@]}" run | cmp file.out -
        done
    done
}
