# jrastro-dump and jrastro-export, on scenes with exact values and through real readers.

load ../helpers

setup() {
    scene run <<'END'
0 main enter Bank::main ()V
1000 main enter Bank::pay (I)V
1000 main enter Account::add (J)V receiver=7
2000 a,%22b enter Bank::pay (J)V
2500 a,%22b block lock=Account@1 holder=main
3000 main return
3000 main return
3500 a,%22b acquire lock=Account@1
3750 a,%22b exception class_name=Overdrawn
4000 a,%22b throw
4000 a,%22b thread_end
5000 - gc duration=500
5500 - heap used_bytes=1572864
6000 main probe_span key=1 duration=1000 probe=shop:one
6500 main probe_span key=2 duration=1000 probe=shop:two
7000 main probe_fire probe=shop:note value=-4 has_value=yes text=a%09b
8000 main return
END
}

# dumped EVENT: its lines, without the JVM and thread id, and with | for tabs.
dumped() {
    events_in run "$1" | cut -f 1,3,5- | tr '\t' '|'
}

@test "the dump has a line for each half of a call" {
    assert_equal "$(dumped enter | sed -n 3p)" \
        '0.000001000|main|enter|method=Account.add|descriptor=(J)V|depth=3|receiver=7'
    assert_equal "$(dumped exit | sed -n 3p)" \
        '0.000004000|a,"b|exit|method=Bank.pay|descriptor=(J)V|depth=1|duration_ns=2000|how=throw'
    jrastro-dump run | LC_ALL=C sort -c -s -k 1,1n
}

@test "the dump names what an event refers to" {
    assert_contains "$(dumped state)" '0.000002500|a,"b|state|state=Blocked|lock=Account@1|holder=main|holder_id='
    assert_equal "$(dumped gc)" '0.000005000|(JVM)|gc|key=0|duration_ns=500'
    assert_equal "$(dumped probe_fire)" \
        '0.000007000|main|probe_fire|probe=shop:note|value=-4|has_value=yes|text=a\tb'
}

@test "folded stacks carry self time, with overloads as one frame" {
    printf '0 t enter A::f (I)V\n5 t return\n5 t enter A::f (J)V\n6 t enter A::x;y\n8 t return\n9 t return\n' |
        scene overloads
    assert_equal "$(jrastro-export --format folded overloads)" $'A.f 7\nA.f;A.x:y 2'
    assert_equal "$(jrastro-export --format folded run)" "Bank.main 6000
Bank.main;Bank.pay;Account.add 2000
Bank.pay 2000"
}

@test "flamegraph.pl reads no part of a name as a count" {
    require "$FLAME_GRAPH"
    scene numbers <<'END'
0 t enter A::answers%20with%20200
100 t return
100 t enter A::answers%20with%20404
110 t enter B%201::5
150 t enter A::wide%E3%80%802
160 t return
160 t return
300 t return
END
    jrastro-export --format folded numbers | perl "$FLAME_GRAPH" --countname ns >numbers.svg
    assert_lines sed -nE 's/.*<title>(.*) \(([0-9]+) ns.*/\1 \2/p' numbers.svg <<'END'
all 300
A.answers with\u0020200 100
A.answers with\u0020404 200
B\u00201.5 50
A.wide\u30002 10
END
}

@test "DuckDB reads the CSV" {
    require duckdb
    jrastro-export --format csv -o run.csv.gz run
    assert_lines duckdb -list -noheader -nullvalue '' -c "select kind, thread, name, start_ns,
        duration_ns + 0, self_ns, depth, outcome, receiver, lock from 'run.csv.gz'
        where name <> 'Running'" <<'END'
call|main|Bank.main|0|8000|6000|1|return||
call|main|Bank.pay|1000|2000|0|2|return||
call|main|Account.add|1000|2000|2000|3|return|7|
call|a,"b|Bank.pay|2000|2000|2000|1|throw||
state|a,"b|Blocked|2500|1000|||||Account@1
gc|(JVM)|Collecting|5000|500|||||
probe_span|main|shop:one|6000|1000|||||
probe_span|main|shop:two|6500|1000|||||
END
}

@test "Chrome's trace engine finds the names, nesting and durations" {
    require node "$TRACE_ENGINE_DIR"
    jrastro-export --format perfetto -o run.json run
    assert_lines node "$BATS_TEST_DIRNAME/slices.mjs" run.json <<'END'
main|0|8000|0|Bank.main
main|1000|2000|1|Bank.pay(I)V
main|1000|2000|2|Account.add
main state|0|8000|0|Running
a,"b|2000|2000|0|Bank.pay(J)V
a,"b state|2000|500|0|Running
a,"b state|2500|1000|0|Blocked
a,"b state|3500|500|0|Running
main state|3500|0|1|Monitor hand-off
a,"b state|3500|0|1|Monitor hand-off
GC|5000|500|0|Collecting
main spans|6000|1000|0|shop:one
main spans|6500|1000|0|shop:two
END
}

@test "Chrome's trace engine nests a random run as the CSV does" {
    require node "$TRACE_ENGINE_DIR"
    scene --random 5 4 2000 random
    jrastro-export --format perfetto random | jq '.traceEvents |= map(select(.cat == "call" or .ph == "M"))' >run.json
    node "$BATS_TEST_DIRNAME/slices.mjs" run.json | awk -F '|' '$3 > 0 { print $2, $3, $4 + 1 }' >found.txt
    jrastro-export --format csv random | awk -F , '$1 == "call" && $8 > 0 { print $7, $8, $10 }' >calls.txt
    assert_between "$(wc -l <calls.txt)" 100 2000
    assert_lines cat found.txt <calls.txt
}

@test "Perfetto gets counters, instants, and flows between JVMs" {
    jrastro-export --format perfetto -o run.json run
    assert_equal "$(jq -c '.traceEvents[] | select(.ph == "C") | [.name, .ts, .args.value]' run.json)" \
        '["Heap used (MiB)",5.5,1.5]'
    assert_equal "$(jq -c '.traceEvents[] | select(.cat == "exception") | [.name, .ts]' run.json)" \
        '["Overdrawn",3.75]'
    scene two <<'END'
0 client send probe=net:ping id=1
9000 exit
jvm 2 host Server
0 server thread_start
2000 server receive probe=net:ping id=1
9000 kill
END
    jrastro-export --format perfetto -o two.json two
    assert_equal "$(jq -c '[.traceEvents[] | select(.name == "Message" and .ph != "X") | [.ph, .pid, .ts, .id]]' two.json)" \
        '[["s",1,0,1],["f",2,2,1]]'
    grep -q 'Server.*(incomplete: the JVM was killed or crashed)' two.json
}

@test "a format is required" {
    run -2 jrastro-export run
    run -2 jrastro-export --format xml run
    assert_contains "$output" "perfetto, folded, csv"
}
