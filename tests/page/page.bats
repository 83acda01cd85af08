# The HTML export, in Chromium and in Firefox.

load ../helpers
load ../export/shop

setup() {
    require node chromium "$PLAYWRIGHT_DIR"
}

visit() {
    node "$BATS_TEST_DIRNAME/visits.mjs" "$@"
}

# A request waits for 60 of its 80 ms, for a lock whose holder sleeps.
export_the_slow_request() {
    scene run <<'END'
0 worker-1 thread_start
1000000 auditor thread_start
10000000 worker-1 enter Shop::serve
10000000 auditor enter Audit::write
10000000 worker-1 value name=arg1 text=<b>export
11000000 worker-1 enter Shop::parse
15000000 worker-1 return
17000000 auditor sleep
20000000 worker-1 block lock=Ledger@1 holder=auditor
80000000 auditor wake
80000000 worker-1 acquire lock=Ledger@1
85000000 auditor return
90000000 worker-1 return
100000000 exit
END
    jrastro-export --format html -o run.html run
}

@test "the page's figures are jrastro-stat's, under the same filters" {
    scene --random 7 6 3000 run
    local window=(--from 10us --to -10us)
    jrastro-export --format html "${window[@]}" -o run.html run
    visit figures "${window[@]}" run
}

@test "a table sorts, and the address keeps its order" {
    export_the_slow_request
    visit sorting
}

@test "the mouse hovers, zooms and pans, and follows a wait to its holder" {
    export_the_slow_request
    visit mouse
}

@test "the keyboard does the same, and a link leads to the same picture" {
    export_the_slow_request
    visit keyboard
}

@test "a slow call has jrastro-explain's words, and its path is drawn" {
    export_the_slow_request
    visit explanation
}

@test "the flame graph narrows by activity and thread" {
    export_the_slow_request
    visit flame
}

@test "the flame graph has lines and allocated bytes, and keeps its activities" {
    scene run <<'END'
0 - jvm pid=1 host=host boot=host main_class=App groups=stacks+alloc+locks
0 main thread_start
10 main sample frame=App::main:3;App::spin:9 cpu_ns=6
20 main sample frame=App::main:4 cpu_ns=2
30 main alloc class_name=byte[] bytes=3072 objects=1 frame=App::main:5;App::decode:20
40 main alloc class_name=byte[] bytes=1024 objects=1 frame=App::main:6
50 main sleep
60 exit
END
    jrastro-export --format html -o run.html run
    visit memory
}

@test "each command that the page prints gives what its view shows" {
    scene --random 7 6 3000 run
    jrastro-export --format html --from 10us -x pkg.Class2 -o run.html run
    visit commands
}

@test "a cut table has each column's true top and says what it lacks, and no cell is cut" {
    awk 'BEGIN {
        long = "org.example.a.very.long.package.name.that.goes.on.and.on.for.a.while.Account"
        for (i = 1; i <= 8; i++) print 0, "teller-of-the-branch-office-in-the-north-number-" i, "thread_start"
        for (i = 1; i <= 8; i++)
            print 1, "teller-of-the-branch-office-in-the-north-number-" i, "block lock=" long "@" i, "holder=teller-of-the-branch-office-in-the-north-number-" i % 8 + 1
        for (i = 1; i <= 300; i++) {
            print t += 10, "main enter " long "::m" i
            print t += 1000 - i, "main enter App::leaf"
            print t += 10 * i, "main return\n" t, "main return"
        }
        print t + 1, "- owner lock=" long "@1 holder=teller-of-the-branch-office-in-the-north-number-2"
        print t + 10, "exit" }' | scene run
    jrastro-export --format html -o run.html run
    visit cutTables
}

export_forty_requests() {
    awk 'BEGIN {
        for (i = 1; i <= 40; i++) print 0, "worker-" i, "thread_start"
        for (i = 1; i <= 40; i++) print 10e6, "worker-" i, "enter Shop::serve\n" 10e6, "worker-" i, "value name=order text=" i "\n" 10e6, "worker-" i, "sleep"
        for (i = 1; i <= 40; i++) print 10e6 + i * 1e6, "worker-" i, "wake\n" 10e6 + i * 1e6, "worker-" i, "return"
        print "100000000 kill" }' | scene run
    jrastro-export --format html -o run.html run
}

@test "the timeline keeps its focus, its explanation and its tab in step" {
    export_forty_requests
    visit traps
}

@test "a server's first screen lists its routes and its slowest requests" {
    serve_the_shop
    jrastro-export --format html -o run.html run
    visit requests
}

@test "Firefox shows and does the same" {
    require firefox-esr "$FIREFOX_PLAYWRIGHT_DIR"
    export BROWSER=firefox
    export_the_slow_request
    visit sorting+mouse+keyboard+explanation+flame
}

@test "names stay text" {
    local name='</script><img src=x onerror=alert(1)><!--"\&amp;'
    local spelled=${name// /%20}
    spelled=${spelled//=/%3D}
    scene run <<END
0 $spelled thread_start
10 $spelled enter $spelled::run
90 $spelled return
100 exit
END
    jrastro-export --format html -o run.html run
    visit markup "$name"
}

@test "an empty, a killed, a light, a crowded and a version 1 trace each give a sensible page" {
    scene empty <<<'0 exit'
    scene killed <<<$'0 main enter A::run\n50 main wait lock=Gate@1\n100 kill'
    scene light <<'END'
0 main thread_start
5000000 main sample frame=App::main:3;App::spin:9 cpu_ns=5000000
6000000 main sample frame=App::main:3;App::spin:9 cpu_ns=1000000
7000000 main sample frame=App::main:3;App::spin:9 cpu_ns=1000000
8000000 main sample frame=App::main:3;App::spin:9 cpu_ns=1000000
9000000 main sample frame=App::main:3;App::spin:9 cpu_ns=1000000
10000000 exit
END
    awk 'BEGIN { for (i = 1; i <= 13000; i++) print i, "~task-" i, "enter A::run"; print "20000 exit" }' |
        scene crowded
    local name
    for name in empty killed light crowded; do
        jrastro-export --format html -o "$name.html" "$name"
    done
    jrastro-export --format html -o old.html "$ROOT/tests/format1/every-event.rst"
    visit everyView 'empty.html=No thread was active' 'killed.html=is incomplete: the JVM was killed' \
        light.html=App.spin 'old.html=Slowest calls' 'crowded.html=13,000 threads'
}

@test "a large trace keeps the detail of its slow call, and gives a command for the rest" {
    awk 'BEGIN {
        for (t = 10; t < 4e7; t += 100) print t, "main enter Busy::tick\n" t + 50, "main return"
        print "50000000 main enter Shop::serve"
        for (t = 50000100; t <= 50010000; t += 100) print t, "main enter Shop::step\n" t + 5, "main return"
        print "60000000 main return\n70000000 exit" }' | scene run
    jrastro-export --format html -o run.html run
    assert_between "$(stat -c %s run.html)" 1 500000
    visit omissions
}

@test "a pipe gives the same page as a file" {
    scene --random 3 4 2000 run
    jrastro-merge -o TRACE run
    cmp <(jrastro-export --format html TRACE) <(jrastro-merge run | jrastro-export --format html)
}
