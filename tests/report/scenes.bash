# Traces with exact times, and a way to compare a report with its expected rows.

# expect_csv OPTION... < ROWS: the report without its header, with the one JVM's label as JVM.
expect_csv() {
    local actual
    actual=$(jrastro-stat --format csv "$@" </dev/null)
    assert_equal "$(sed -e 1d -e 's/Main 1@host/JVM/' <<<"$actual")" "$(cat)"
}

# Recursion in two threads at once, an overload, a sleep, an exception and a call left open.
calls_scene() {
    scene "$1" <<'END'
0 main enter A::run ()V
10 main enter A::fib (I)I
15 worker enter A::fib (I)I
20 main enter A::fib (I)I
25 worker sleep
30 main enter A::fib (I)I
35 worker wake
40 main return
45 worker return
46 worker enter B::spin ()V
50 main return
55 main return
60 main sleep
80 main wake
90 main enter A::fail ()V
92 main exception class_name=Boom
95 main throw
100 main enter A::fib (J)J
107 main return
120 main return
120 exit
END
}

# One wait of c passes from holder a to b; a second has only b.
locks_scene() {
    scene "$1" <<'END'
0 a enter Bank::audit ()V
0 b enter Bank::pay ()V
0 c enter Bank::look ()V
100 b block lock=Account@1 holder=a
200 c block lock=Account@1 holder=a
500 b acquire lock=Account@1
600 c acquire lock=Account@1
700 c block lock=Account@1 holder=b
750 c acquire lock=Account@1
800 a park blocker=Future
900 a wake
1000 exit
END
}

deadlock_scene() {
    scene "$1" <<'END'
0 left enter Table::dine ()V
0 right enter Table::dine ()V
0 idle sleep
10 left enter Table::take ()V
100 left block lock=Fork@1 holder=right
200 right park lock=Knife@1:juc holder=left
300 - owner lock=Fork@1 holder=right
300 - owner lock=Knife@1:juc holder=left
1000 kill
END
}

# calls THREAD CLASS COUNT NANOSECONDS...: groups of calls, one after another.
calls() {
    local time=0 i
    while (($# > 0)); do
        for ((i = 0; i < $3; i++)); do
            echo "$time $1 enter $2::f ()V"
            echo "$((time += $4)) $1 return"
        done
        shift 4
    done
}

report_names() {
    jrastro-stat --report '?' 2>&1 </dev/null | sed -n 's/.* one of //p' | tr -d , || true
}
