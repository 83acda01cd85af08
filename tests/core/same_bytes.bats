# However a trace is reached, the output is the same.
load ../helpers

# same_every_way FILTER...: on run.d and run.rst.
same_every_way() {
    jrastro-dump "$@" run.d >raw.txt
    jrastro-dump "$@" run.rst | cmp - raw.txt
    # shellcheck disable=SC2002 # a pipe cannot seek
    cat run.rst | jrastro-dump "$@" | cmp - raw.txt
    jrastro-merge "$@" run.rst | jrastro-dump | cmp - raw.txt
}

improvise() {
    rm -rf run.d
    "$BUILD/tests/core/scene" --random "$@" run.d
    jrastro-merge -o run.rst run.d
    END=$(summary_value run.rst duration_ns)
    RANDOM=$1
}

@test "seeking, a pipe, the raw directory and a cut file agree on random windows" {
    local filters=('' '--thread=t0' '--thread=t1*' '-xpkg.Class2' '--min-duration=3us') seed filter from
    for seed in 1 2 3; do
        improvise "$seed" $((seed * seed * 3)) 400000
        for filter in "${filters[@]}"; do
            from=$((END * (RANDOM % 900) / 1000))
            same_every_way --from "${from}ns" --to "$((from + END * (1 + RANDOM % 99) / 1000))ns" ${filter:+"$filter"}
            [[ -s raw.txt ]]
        done
    done
}

@test "every command gives the same bytes from the raw directory and its merged file" {
    improvise 4 7 150000
    local command
    for command in jrastro2paje 'jrastro2paje --view objects' 'jrastro-export --format csv' \
        'jrastro-export --format perfetto' 'jrastro-export --format folded' \
        'jrastro-stat -f csv -r methods' 'jrastro-stat -f csv -r locks' 'jrastro-stat -f csv -r summary'; do
        $command run.d >raw.out
        $command run.rst | cmp - raw.out
        $command --from -30ms run.d >raw.out
        $command --from -30ms run.rst | cmp - raw.out
    done
}

@test "merging is reproducible, and gzip is read as it is written" {
    improvise 5 4 200000
    jrastro-merge run.d | cmp - run.rst
    jrastro-merge -o run.rst.gz run.rst
    gzip -t run.rst.gz
    jrastro-dump --from -5ms run.rst.gz | cmp - <(jrastro-dump --from -5ms run.rst)
}

@test "a minimum duration keeps exactly the calls that are that long or still open" {
    improvise 6 5 100000
    local expected
    expected=$(jrastro-dump run.rst | awk -F '\t' '$5 == "exit" {
        all++; kept += /how=open/ || (sub(/.*duration_ns=/, "") && $0 + 0 >= 5000)
    } END { print kept, all - kept }')
    jrastro-merge --min-duration 5us -o long.rst run.rst
    assert_equal "$(summary_value long.rst calls) $(summary_value long.rst dropped_calls)" "$expected"
}

@test "thousands of threads cross checkpoints whole" {
    improvise 7 5000 900000
    same_every_way --from "$((END * 9 / 10))ns"
    assert_equal "$(summary_value run.rst threads)" 5000
}
