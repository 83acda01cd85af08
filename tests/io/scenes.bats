# How I/O resolves and pairs, on scenes with exact times.
load ../helpers

# operations TRACE: start, duration, bytes and outcome of each.
operations() {
    jrastro-export --format csv "$1" | csv_cell kind,start_ns,duration_ns,bytes,outcome |
        sed -n 's/^socket_//p' | paste -sd ,
}

# arrows TRACE...: FROM>TO:DURATION of each.
arrows() {
    jrastro-dump "$@" 2>/dev/null |
        sed -nE 's/.*kind=Socket\tduration_ns=([0-9]+)\tfrom=([^\t]*)\t.*\tto=([^\t]*)\t.*/\2>\3:\1/p' | xargs
}

@test "a wait and its transfer are one operation, and one that would block is none" {
    scene run <<'END'
0 t io operation=read duration=open kind=socket target=db:1
5 t io_end result=would-block
10 t io operation=read duration=open kind=socket target=db:1
99 t wait_stack frame=A::ask:7;java.net.Socket::read:1
100 t io_end result=unfinished
105 t io operation=read duration=open kind=socket target=db:1
110 t io_end result=done bytes=42
200 t io operation=read duration=open kind=socket target=db:1
300 t io_end result=failed
310 t io operation=read duration=open kind=socket target=db:1
320 t io_end result=unfinished
330 t io operation=write duration=open kind=socket target=db:1
400 kill
END
    local expected='read 10 100 42 ok,read 200 100 0 error,read 310 10 0 error,write 330 70 0 open'
    assert_equal "$(operations run)" "$expected"
    jrastro-merge -o run.rst run
    assert_equal "$(operations run.rst)" "$expected"
    assert_lines report_cell run.rst io operation,site,count,bytes,total_ns,max_ns <<'END'
read A.ask:7 1 42 100 100
read  2 0 110 100
write  1 0 70 70
END
}

@test "a write pairs with the read that got its first byte" {
    scene run <<'END'
0 - remark kind=sockets
10 w socket_write route=1 socket=1 offset=0
20 w socket_write route=1 socket=1 offset=5
30 w socket_write route=1 socket=1 offset=50
31 w socket_write route=1 socket=1 offset=50 withdrawn=1
100 a socket_read route=1 socket=2 offset=0 bytes=10
110 b socket_read route=1 socket=2 offset=10 bytes=40
120 v socket_write route=1 socket=1 offset=50
125 c socket_read route=1 socket=2 offset=50 bytes=1
END
    assert_equal "$(arrows run)" 'w>a:90 w>a:80 v>c:5'
    assert_equal "$(summary_value run unpaired_writes)" 0
}

@test "a write that is not sure of its read has no arrow, and is counted" {
    scene run <<'END'
0 - remark kind=sockets
1 unknown_count socket_write route=0 socket=1
2 untraced_peer socket_write route=1 socket=1 offset=0
3 missed socket_write route=2 socket=1 offset=0
4 r socket_read route=2 socket=2 offset=9 bytes=1
5 never_read socket_write route=3 socket=1 offset=0
6 second_connection socket_write route=3 socket=3 offset=0
7 r socket_read route=3 socket=4 offset=0 bytes=1
8 earlier_connection socket_read route=4 socket=1 offset=0 bytes=1
9 later_connection socket_write route=4 socket=2 offset=0
10 r socket_read route=4 socket=3 offset=0 bytes=1
11 long_before socket_read route=5 socket=1 offset=0 bytes=1
9000000 too_late socket_write route=5 socket=2 offset=0
END
    assert_equal "$(arrows run)" 'second_connection>r:1'
    assert_equal "$(summary_value run unpaired_writes)" 6
}

@test "two hosts with the same loopback addresses are not joined" {
    scene run <<'END'
jvm 1 a Main
0 - remark kind=sockets
10 w socket_write route=1 socket=1 offset=0
30 r socket_read route=1 socket=2 offset=0 bytes=1
jvm 1 b Main
0 - remark kind=sockets
20 w socket_write route=1 socket=1 offset=0
40 r socket_read route=1 socket=2 offset=0 bytes=1
END
    assert_equal "$(arrows run)" ''
    assert_equal "$(summary_value run unpaired_writes)" 2
}

# converse HOST AHEAD COUNT: one side of exchanges that take 100 us each way, one a millisecond.
converse() {
    awk -v host="$1" -v ahead="$2" -v count="$3" 'BEGIN {
        is_b = host == "b"
        print "jvm 7", host, "Main", ahead
        print "0 - remark kind=sockets"
        for (i = 0; i < count; i++) {
            line(1e6 + i * 1e6 + is_b * 1e5, is_b, 1)
            line(1e6 + i * 1e6 + 3e5 - is_b * 1e5, !is_b, 2)
        }
    }
    function line(time, reads, route) {
        printf "%.0f %s socket_%s route=%d socket=1 offset=%d%s\n", time, host,
            reads ? "read" : "write", route, 8 * i, reads ? " bytes=8" : ""
    }' | scene "$1"
}

@test "sockets correct a clock, from raw or merged inputs, and more writes wait than fit" {
    converse a 0 40000
    converse b -35000000000 40000
    jrastro-merge -o a.rst a
    assert_equal "$(summary_value a.rst unpaired_writes)" 40000
    run -0 jrastro-merge -o both.rst a.rst b
    assert_contains "$output" 'the clock of b is set forward by 35.0 s, give or take 100 us'
    assert_equal "$(arrows both.rst | tr ' ' '\n' | sort | uniq -c | xargs)" \
        '40000 a>b:100000 40000 b>a:100000'
    assert_equal "$(summary_value both.rst unpaired_writes)" 0
}

@test "the probes report sums the time from each send to its receive" {
    scene run <<'END'
10 a send probe=p:m id=1
20 a send probe=p:m id=2
25 a send probe=p:m id=3
40 b receive probe=p:m id=1
90 b receive probe=p:m id=2
END
    assert_equal "$(report_cell run probes count,total_ns,messages,latency_ns)" '5 0 2 100'
}

@test "an operation's activity has its stack, and ends with it whatever its bytes" {
    scene raw <<'END'
0 t io operation=read duration=open kind=file target=data
5 t wait_stack frame=A::load:3
10 t io_end result=done bytes=500
1000 exit
END
    assert_equal "$(report_cell raw waits activity,site,total_ns)" 'file A.load:3 10'
}

@test "a table of waits leaves out the idle ones and says so, but no other output does" {
    scene raw <<'END'
0 - jvm pid=1 groups=methods+locks+stacks+io
0 listener io operation=accept duration=open kind=socket target=here:1
0 t io operation=read duration=open kind=file target=data
5 listener wait_stack frame=A::listen:1
5 t wait_stack frame=A::load:3
10 t io_end result=done bytes=500
900 listener io_end result=done
1000 exit
END
    run -0 jrastro-stat --report waits raw
    assert_contains "$output" A.load:3
    refute_contains "$output" A.listen:1
    assert_contains "$output" 'leaves out 900 ns of waiting for work; --activity idle shows it'

    local options
    for options in --activity=idle --thread=listener --format=csv --format=json --diff=raw \
        '--fail-if=total_ns>100ns'; do
        run jrastro-stat --report waits "$options" raw
        assert_contains "$output" A.listen:1
        refute_contains "$output" 'leaves out'
    done
}
