# However a trace is reached, the output is the same.
load ../helpers
load random

# without_others FILTER...: a cut file does not name the threads and methods that were left out.
without_others() {
    case $* in
    *--thread*) sed -E 's/\t(holder|holder_method|child|target|closer)=[^\t]*//g' ;;
    *-x*) sed -E 's/\tholder_method=pkg.Class2[^\t]*//' ;;
    *) cat ;;
    esac
}

# same_every_way FILTER...: on run.d and run.rst.
same_every_way() {
    jrastro-dump "$@" run.d >raw.txt
    jrastro-dump "$@" run.rst | cmp - raw.txt
    # A pipe cannot seek.
    jrastro-dump "$@" < <(cat run.rst) | cmp - raw.txt
    jrastro-merge "$@" run.rst | jrastro-dump | without_others "$@" | cmp - <(without_others "$@" <raw.txt)
}

@test "seeking, a pipe, the raw directory and a cut file agree on random windows" {
    local filters=('' '--thread=t0' '--thread=t1*' '-xpkg.Class2' '--min-duration=3us') seed filter
    for seed in 1 2 3; do
        improvise "$seed" $((seed * seed * 3)) 400000
        for filter in "${filters[@]}"; do
            pick_window
            same_every_way "${WINDOW[@]}" ${filter:+"$filter"}
            [[ -s raw.txt ]]
        done
    done
}

# same_from_every_command FILTER...
same_from_every_command() {
    local command
    for command in jrastro-dump jrastro2paje{,' --view objects',' --max-states 100'} \
        'jrastro-export --format '{csv,perfetto,folded} 'jrastro-stat -f csv -r '{methods,locks,summary}; do
        $command "$@" run.d >raw.out
        $command "$@" run.rst | cmp - raw.out
        $command "$@" < <(cat run.rst) | cmp - raw.out
    done
}

@test "every command gives the same bytes from the raw directory, its merged file and a pipe" {
    local seed
    for seed in 1 2 3 4; do
        improvise "$seed" $((3 + seed)) $((seed == 4 ? 150000 : 8000))
        same_from_every_command
        pick_window
        same_from_every_command "${WINDOW[@]}"
    done
    same_from_every_command --from -30ms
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
