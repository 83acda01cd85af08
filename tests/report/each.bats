# jrastro-stat --each

load ../helpers
load scenes

# runs FOLDER CALLS NANOSECONDS...: a merged run for each length of a call.
runs() {
    local i=0 length
    mkdir -p "$1"
    for length in "${@:3}"; do
        i=$((i + 1))
        calls "pool-$i-thread-1" Store "$2" "$length" | scene raw
        jrastro-merge -o "$1/$i.rst" raw
        rm -r raw
    done
}

@test "each input has its own rows, window and top" {
    calls t A 2 10 t B 1 5 | scene one
    { echo 'jvm 1 host Main 5000000000' && calls t A 1 30 t B 1 40; } | scene two
    assert_equal "$(jrastro-stat --each -r methods -f csv one two | csv_cell input,method,total_ns)" \
        $'one A.f 20\none B.f 5\ntwo B.f 40\ntwo A.f 30'
    assert_equal "$(jrastro-stat --each -r methods -f csv --to 15ns --top 1 one two | csv_cell input,method,total_ns)" \
        $'one A.f 15\ntwo A.f 15'
    assert_equal "$(jrastro-stat --each one two | awk '$2 == "calls" { print $1, $3 }')" $'one 3\ntwo 2'
    run -3 jrastro-stat --each -r methods -f csv --fail-if 'max_ns>35' -o failed.csv one two
    assert_equal "$(csv_cell input,method <failed.csv)" 'two B.f'
}

@test "a folder or a pattern stands for its runs, and a raw directory for one" {
    runs all 1 10 20
    { calls t Store 1 5 && echo 'jvm 2 host Other' && calls t Store 1 7; } | scene all/3.rst.d
    assert_equal "$(jrastro-stat --each -r methods -f csv all/ | csv_cell input,total_ns)" \
        $'all/1.rst 10\nall/2.rst 20\nall/3.rst.d 12'
    assert_contains "$(jrastro-stat --each --diff 'all/*.rst' all/3.rst.d)" 'Medians of 1 run, against 2 base runs.'
    assert_contains "$(jrastro-stat --each --diff all/1.rst --diff all/2.rst all)" 'Medians of 3 runs, against 2 base runs.'
    run -2 jrastro-stat --diff all/1.rst --diff all/2.rst all/3.rst.d
}

@test "a diff has medians and ranges, and one outlier moves no median" {
    runs before 2 100 104 102 106
    runs after 2 101 900 103
    calls t Retry 1 50 | scene after/4.rst.d
    assert_equal "$(jrastro-stat --each -f csv -r methods --diff before after |
        csv_cell method,total_ns,total_ns_base,total_ns_delta,total_ns_min,total_ns_max,total_ns_base_min,total_ns_base_max)" \
        $'Store.f 204 206 -2 0 1800 200 212\nRetry.f 0 0 0 0 50 0 0'
    rm -r after/4.rst.d
    assert_equal "$(jrastro-stat --each -f csv -r threads --diff before after | csv_cell calls,calls_base)" '2 2'
}

@test "a gate on times fails only if the ranges lie apart, and one on counts by the medians" {
    runs before 2 100 100 160
    runs noisy 2 150 150 150
    runs slower 2 161 170 900
    runs more 3 60 70 80
    run -0 jrastro-stat --each --diff before --fail-if 'total_ns_delta>20%' noisy
    run -3 jrastro-stat --each --diff before --fail-if 'total_ns_delta>20%' slower
    run -0 jrastro-stat --each --diff before --fail-if 'total_ns_delta>80%' slower
    run -3 jrastro-stat --each --diff slower -r summary --fail-if 'duration_ns_delta<-20%' before
    run -0 jrastro-stat --each --diff noisy -r summary --fail-if 'duration_ns_delta<-20%' before
    run -3 jrastro-stat --each --diff before --fail-if 'calls_delta>20%' more
    run -2 jrastro-stat --each --diff before --fail-if complete=no more

    { calls t Store 2 100 && echo 300 kill; } | scene before/killed.rst.d
    run -1 jrastro-stat --each --diff before --fail-if 'total_ns_delta>20%' noisy
    assert_contains "$output" 'before/killed.rst.d is incomplete'
}
