# --fit, and what a picture with no options does about its size and its colours.

load ../helpers
load timeline

setup() {
    require pj_dump vite
}

# The names of the rows that ViTE draws, which are the containers below the JVMs.
drawn_rows() {
    sed -nE 's/^6 [^ ]+ [^ ]+ [^PJ] [^ ]+ "(.*)"$/\1/p' run.paje
}

# share_of TYPE ROW VALUE: the percentage of that row's states.
share_of() {
    states "$1" | awk -F '|' -v row="$2" -v value="$3" '
        $1 == row { all += $3 - $2; if ($5 == value) part += $3 - $2 } END { print int(100 * part / all) }'
}

@test "--fit draws the phases of the code, exactly, and not the calls within them" {
    awk 'BEGIN {
        print 0, "main enter App::main"
        for (t = 0; t < 1e7; t += 1e6) {
            print t + 1000, "main enter App::" (t < 6e6 ? "parse" : "emit")
            for (u = t + 2000; u < t + 9e5; u += 1000) print u, "main enter App::token\n" u + 900, "main return"
            print t + 950000, "main return"
        }
        print "10000000 exit" }' | scene run
    draw --fit run
    assert_equal "$(states Method | cut -d '|' -f 5 | sort | uniq -c | xargs)" "4 App.emit 11 App.main 6 App.parse"
    assert_contains "$(states Method)" "main stack|6001000|6950000|0|App.emit"
    assert_equal "$(row_names Legend | xargs)" "emit() main() parse()"
}

@test "--fit takes the phases from samples where no call was traced" {
    awk 'BEGIN {
        for (t = 1; t <= 100; t++)
            print t * 1e6, "main sample cpu_ns=1000000 frame=java.lang.Thread::run:1;App::main:3;App::step" int((t - 1) / 20) ":9;App::leaf:4"
        print "100000000 exit" }' | (echo 0 main thread_start && cat) | scene run
    draw --fit run
    assert_contains "$(states Method)" "main stack|20000000|40000000|0|App.step1"
}

@test "--fit keeps the shares of states that are too short to see" {
    awk 'BEGIN {
        for (t = 0; t < 1e7; t += 100) print t + 70, "main sleep\n" t + 100, "main wake"
        print "10000000 exit" }' | (echo 0 main thread_start && cat) | scene run
    draw --fit run
    assert_between "$(share_of 'Thread state' main Sleeping)" 28 32
    assert_between "$(wc -l <run.paje)" 300 1500
    assert_contains "$(<said.txt)" "states under 20.0 us are drawn by their shares"
}

@test "--fit has few rows, whose names differ in the ten letters that ViTE shows" {
    awk 'BEGIN {
        print "0 main enter App::main\n0 Finalizer wait lock=Queue@9"
        for (i = 1; i <= 3000; i++) print i, "Executor%20task%20launch%20worker-" i, "enter App::task"
        for (i = 1; i <= 3; i++) print 4000, "block-manager-storage-async-" substr("abc", i, 1), "enter App::store"
        for (i = 1; i <= 3000; i++) print 5000 + i, "Executor%20task%20launch%20worker-" i, "exception class_name=Oops"
        print "1000000 exit" }' | scene run
    draw --fit run
    assert_between "$(drawn_rows | wc -l)" 20 40
    assert_equal "$(drawn_rows | cut -c 1-10 | sort | uniq -d)" ""
    assert_contains "$(row_names Thread)" main
    refute_contains "$(drawn_rows)" Finalizer
    assert_equal "$(instants '')" ""
    assert_contains "$(levels 'Threads with work')" "|3000"
    assert_contains "$(<said.txt)" "of 3,005 threads"
}

@test "--fit is valid and small for any scene, window and view" {
    local seed
    for seed in 1 2 3; do
        rm -rf run && scene --random "$seed" $((seed ** 4 + 1)) 100000 run
        draw --fit run
        assert_between "$(stat -c %s run.paje)" 5000 2000000
        assert_between "$(links | wc -l)" 0 24
        jrastro-merge run | draw --fit --from 1ms --to 1001us
        assert_equal "$(states '' | awk -F '|' '$3 > 1000')" ""
    done
    draw --fit --view objects run
    draw --fit --to 600ns "$ROOT/tests/format2/every-event.rst"
    assert_contains "$(drawn_rows)" INCOMPLETE
    run -2 jrastro2paje --fit --max-states 10 run
}

@test "a picture that is too large for ViTE says so before its first line, and names --fit" {
    awk 'BEGIN { for (t = 0; t < 1020000; t += 2) print t, "main enter A::a\n" t + 1, "main return" }' | scene run
    jrastro-merge -o run.rst run
    assert_contains "$(jrastro2paje run.rst 2>&1 | head -n 1)" "too large for ViTE; --fit"
    assert_contains "$(jrastro2paje --from 1ns run.rst 2>&1 >/dev/null)" "too large for ViTE; --fit"
    assert_equal "$(jrastro2paje --to 1us run.rst 2>&1 >/dev/null)" ""
}

@test "no method has a colour near a state's" {
    awk 'BEGIN { for (t = 0; t < 2000; t++) print 2 * t, "main enter App::method" t "\n" 2 * t + 1, "main return" }' |
        scene run
    { jrastro2paje "$ROOT/tests/format2/every-event.rst" 2>/dev/null && jrastro2paje run 2>/dev/null; } | tr -d '"' | awk '
        $1 == 5 && $3 == "TS" { states[$(NF - 2), $(NF - 1), $NF] }
        $1 == 5 && $3 == "ME" && /App.method/ {
            methods++
            for (state in states) {
                split(state, part, SUBSEP)
                if ((part[1] - $(NF - 2)) ^ 2 + (part[2] - $(NF - 1)) ^ 2 + (part[3] - $NF) ^ 2 < 0.2 ^ 2) { print; exit 1 }
            }
        }
        END { if (methods != 2000 || length(states) < 9) exit 1 }'
}
