# Each command that a tool prints runs, on a trace with an awkward name, and gives what it promised.

load ../helpers
load ../paje/viewers
load shop

TRACE="it's \$(a) trace"

# follow LEAD TEXT: runs the command that follows LEAD in the text.
follow() {
    local command
    command=$(sed -n "s/^$1: //p" <<<"$2")
    [[ $command == jrastro* ]] || fail "no command follows '$1' in:" "$2" || return
    sh -c "$command" 2>/dev/null
}

# assert_draws EXPLANATION NANOSECONDS: its picture lasts that long, and so does the path in it.
assert_draws() {
    follow 'To draw it' "$1"
    viewers_accept path.paje
    assert_equal "$(pj_dump -l 9 path.paje | awk -F ', ' '$3 == "Path state" && $1 == "State" { sum += $6 }
        END { printf "%.0f", sum * 1e9 }')" "$2"
}

@test "a server's overview leads to its slowest request, and that to its picture" {
    local overview explanation
    serve_the_shop && mv run "$TRACE"
    overview=$(jrastro-stat "$TRACE")
    assert_contains "$(follow Next "$overview")" 'GET /pay'
    explanation=$(follow 'Why slow' "$overview")
    assert_contains "$explanation" 'GET /pay took 70.0 ms'
    assert_draws "$explanation" 70000000

    overview=$(jrastro-stat --thread http-2 "$TRACE")
    refute_contains "$(follow Next "$overview")" 'GET /pay'
    explanation=$(follow 'Why slow' "$overview")
    assert_contains "$explanation" 'GET /"<b>,=x took 54.0 ms'
    assert_draws "$explanation" 54000000
}

@test "the overview of any scene, window and filter leads to a report and to the call that it names" {
    local seed overview explanation filters=('' '--from 20us --to -20us' '--thread t1 -x pkg.Class2')
    for seed in 0 1 2; do
        rm -rf "$TRACE" && scene --random $((seed + 1)) 4 4000 "$TRACE"
        # shellcheck disable=SC2086 # the options are to be split
        overview=$(jrastro-stat ${filters[seed]} "$TRACE")
        assert_contains "$(follow Next "$overview")" t1
        ((seed != 2)) || refute_contains "$(follow Next "$overview")" pkg.Class2
        explanation=$(follow 'Why slow' "$overview")
        assert_contains "$explanation" ' took '
        follow 'To draw it' "$explanation"
        viewers_accept path.paje
    done
}
