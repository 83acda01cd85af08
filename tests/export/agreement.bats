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

@test "every output agrees on each wait's length, object, site and waker" {
    local seed
    require node pj_dump
    cp -r "$ROOT/lib/html/page" .
    echo '{"type": "module"}' >page/package.json
    for seed in {1..12}; do
        node "$BATS_TEST_DIRNAME/waits.mjs" "$seed"
    done
}

@test "a monitor's waiter that wakes now and then to look has one wait, and a service thread is idle" {
    scene run <<'END'
0 - jvm pid=1 host=host boot=host main_class=App groups=threads+locks+cpu
0 main thread_start
0 holder thread_start
0 Finalizer thread_start
0 Finalizer wait lock=Queue@2
0 - cpu_switch thread=main how=in
100 main block lock=Ledger@1 holder=holder
110 - cpu_switch thread=main how=blocked
300 - cpu_switch thread=main how=in ready_ns=5
310 - cpu_switch thread=main how=blocked
890 - cpu_switch thread=main how=in ready_ns=5
900 main acquire lock=Ledger@1
1000 exit
END
    # A wait is a list: how far it reaches before and after its stretch, and then its facts.
    jrastro-export --format html run | sed -n 's|.*id="trace">\(.*\)</script>|\1|p' |
        jq -e '.coarse.stretches[0] | map(arrays) | length == 1 and .[0][0:2] == [0, 15]'
    draw run
    assert_contains "$(states 'Thread state')" 'Finalizer|0|1000|1|Idle'
}
