# For random runs and windows, every output tells the same story.

load ../helpers
load ../core/random
load ../paje/timeline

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
    for seed in {1..6}; do
        improvise "$seed" $((2 + seed)) 8000
        WINDOW=()
        ((seed % 3 == 0)) || pick_window
        jrastro-stat --report methods --format csv "${WINDOW[@]}" run.rst |
            csv_cell method,calls,self_ns | totals >self.txt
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
