load ../helpers
load ../attach/attach

# amount KIND OPERATION TARGET: its count and bytes in `raw`, over all sites.
amount() {
    report_cell raw io count,bytes "kind=$1" "operation=$2" "target=$3" |
        awk '{ count += $1; bytes += $2 } END { print count + 0, bytes + 0 }'
}

# peer NAME [HOST]: the server that the program printed under that name.
peer() {
    echo "${2:-127.0.0.1}:$(sed -n "s/^$1 //p" out)"
}

socket_arrows() {
    arrows_in "$1" | sed -n 's/^Socket://p' | sort | uniq -c | xargs
}

# asked NAME: the exchanges with that server are exact.
asked() {
    assert_equal "$(amount socket connect "$(peer "$1")")" '1 0'
    assert_equal "$(amount socket accept "$(peer "$1")")" '1 0'
    assert_equal "$(amount socket write "$(peer "$1")")" '5 50'
    assert_equal "$(amount socket read "$(peer "$1")")" '5 1500'
}

# waited_for NAME: most of its five delays of 40 ms are put down to the line that reads.
waited_for() {
    local line
    line=$(sed -n '/waits for the answer/=' "$BATS_TEST_DIRNAME/java/Talk.java")
    assert_between "$(report_cell raw io total_ns operation=read "target=$(peer "$1")" \
        "site=Talk.ask:$line")" 100000000 60000000000
}

@test "operations on files and pipes are exact, and their paths stay text" {
    local odd=$'a "b",\tc\n<d>\\ %e'
    traced '' -Djdk.lang.Process.launchMechanism=FORK Disk "$odd" >out
    assert_equal "$(<out)" 'no such program'
    assert_equal "$(amount file write "$PWD/stream")" '100 100000'
    assert_equal "$(amount file sync "$PWD/stream")" '1 0'
    assert_equal "$(amount file write "$PWD/channel")" '2 100'
    assert_equal "$(amount file sync "$PWD/channel")" '2 0'
    assert_equal "$(amount file read "$PWD/channel")" '1 25'
    assert_equal "$(amount file write "$PWD/copy" | cut -d ' ' -f 2)" 100000
    assert_equal "$(amount file read "$PWD/stream")" '26 100000'
    assert_equal "$(events_in raw io bytes=777 | grep -c 'target=pipe:')" 2

    jrastro-stat --report io --format json raw |
        jq -e --arg path "$PWD/$odd" 'any(.target == $path and .bytes == 3)'
    jrastro-export --format perfetto raw |
        jq -e --arg name "write $PWD/$odd" '.traceEvents | any(.name == $name and .args.bytes == 3)'
    assert_equal "$(jrastro-export --format csv raw |
        csv_cell bytes,descriptor,outcome kind=file_read "name=$PWD/channel")" '25  ok'
    jrastro2paje -o run.paje raw
    jrastro-check run.paje
}

@test "a child that shares the JVM's memory records nothing" {
    traced '' -Djdk.lang.Process.launchMechanism=VFORK Disk >out
    assert_equal "$(amount file write "$PWD/stream")" '100 100000'
    assert_equal "$(events_in raw io operation=write bytes=4)" ''
}

@test "blocking, timed and selected sockets are exact, and a delay goes to its peer and line" {
    traced events=io+stacks Talk >out
    asked blocking
    asked timed
    asked selector
    waited_for blocking
    waited_for timed
    assert_equal "$(amount socket write "$(peer datagram 127.0.0.2)")" '1 33'
    assert_equal "$(amount socket read "$(peer datagram 127.0.0.2)")" '1 33'
    assert_equal "$(amount socket resolve localhost)" '1 0'
    assert_between "$(events_in raw io operation=poll | wc -l)" 1 100
    assert_equal "$(socket_arrows raw)" "$(printf '5 %s\n' {blocking-server\>main,main\>{blocking,selector,timed}-server,{selector,timed}-server\>main} | xargs)"
    assert_equal "$(summary_value raw unpaired_writes)" 0
}

@test "errors, timeouts and interruptions reach the program unchanged" {
    "$JAVA" -cp "$CLASSES" Mishaps >untraced
    traced '' -Xcheck:jni Mishaps >out
    diff untraced out
    assert_contains "$(<out)" 'No space left on device'
    assert_contains "$(<out)" 'ClosedByInterruptException true'
    assert_equal "$(events_in raw io target=/dev/full outcome=error bytes=0 | wc -l)" 1
    assert_equal "$(events_in raw io operation=connect outcome=error | wc -l)" 1
}

@test "a virtual thread's park for a socket is part of its operation" {
    require_jdk 21
    "$JAVA" -cp "$CLASSES" VirtualTalk >untraced
    traced '' -Xcheck:jni VirtualTalk >out
    diff <(tail -n +3 untraced) <(tail -n +3 out)
    asked blocking
    asked timed
    waited_for blocking
    waited_for timed
    assert_contains "$(socket_arrows raw)" '5 asker>timed-server 5 blocking-server>asker'
    assert_equal "$(events_in raw io operation=connect outcome=error | wc -l)" 1
}

is_reading() {
    [[ -n $(events_in raw io kind=socket operation=read outcome=none 2>/dev/null) ]]
}

@test "an operation that is open at kill -9 shows, in a ring too" {
    start_jvm "-agentpath:$AGENT=out=raw,ring=1M" Echo
    tell one
    wait_until is_reading
    kill -KILL "$JVM"
    wait "$JVM" || true
    is_reading
    assert_equal "$(socket_arrows raw)" '10 main>server 10 server>main'
}

all_threads_sleep() {
    [[ $(ps -Lo state= -p "$JVM" | sort -u) == S ]]
}

# Where libjava's calls to read and write lead, in the running JVM.
imports() {
    local base library offset
    read -r base library < <(awk '/libjava\.so/ { sub(/-.*/, "", $1); print $1, $6; exit }' "/proc/$JVM/maps")
    for offset in $(readelf -rW "$library" | awk '$5 ~ /^(read|write)@/ { print $1 }'); do
        dd "if=/proc/$JVM/mem" bs=8 "skip=$(((16#$base + 16#$offset) / 8))" count=1 status=none | od -An -tx8
    done
}

@test "a detach puts the JDK's imports back" {
    ((EUID == 0)) || skip "needs root, to read the JVM's memory"
    start_jvm Echo
    tell before
    local untraced
    untraced=$(imports)
    begin run -e io
    [[ $(imports) != "$untraced" ]]
    finish
    assert_equal "$(imports)" "$untraced"
    end_jvm
}

@test "an attach pairs an older connection by the kernel's counts, and can be repeated" {
    start_jvm -Xcheck:jni Echo
    tell before
    local name sent=10
    for name in first second; do
        wait_until all_threads_sleep
        begin "$name" -e io
        tell "$name"
        finish
        # The server was in its first read before the recording began.
        assert_equal "$(socket_arrows "$name.rst")" '9 main>server 10 server>main'
        assert_equal "$(summary_value "$name.rst" unpaired_writes)" 1
        assert_equal "$(events_in "$name.rst" socket_write | sed -n '1s/.*\(offset=[0-9]*\).*/\1/p')" "offset=$sent"
        sent=$((sent + 20))
        tell "after-$name"
    done
    end_jvm
    assert_equal "$(xargs <out)" 'before first after-first second after-second'
}

@test "an attach shows the operation that a thread is already in" {
    start_jvm Echo
    tell before
    wait_until all_threads_sleep
    begin run -e io
    finish
    assert_equal "$(events_in run.rst io outcome=none | cut -f 3,6,8 | sort | xargs)" \
        'main operation=read kind=file server operation=read kind=socket'
    end_jvm
}

# What Copies does, in `raw`.
copied() {
    assert_equal "$(amount socket write "$(peer file)")" '100 100000'
    assert_equal "$(amount file write "$PWD/appended")" '1 1000'
    assert_equal "$(amount file write "$PWD/copy")" '1 1000'
    assert_equal "$(amount socket write "$(peer first)")" '2 11'
    assert_equal "$(amount socket write "$(peer second)")" '4 22'
    assert_equal "$(events_in raw io outcome=error)" ''
    assert_equal "$(events_in raw io operation=connect | wc -l)" 7
}

@test "a refused way of copying is no write, and a datagram goes to its socket's present peer" {
    traced events=io Copies >out
    copied
}

@test "I/O is seen in a program that embeds the JVM and is not position-independent" {
    only_on_ends
    [[ $JDK != "${JDKS_WITH_OWN_LIBC:-none}"/* ]] || skip "this JDK needs a newer C library"
    "$BUILD/tests/io/embedder" "$(find "$JDK/" -path '*/server/libjvm.so' -print -quit)" Copies \
        "-Djava.class.path=$CLASSES" "-agentpath:$AGENT=out=raw,events=io" >out 2>errors
    assert_equal "$(<errors)" ''
    copied
}

@test "the trace says so if another tool takes the JDK's imports during the recording" {
    only_on_ends
    traced events=io Displaced "$BUILD/tests/io/displacer.so"
    assert_equal "$(amount file write "$PWD/data")" '10 10'
    assert_contains "$(summary_value raw unavailable)" 'some I/O (another tool redirected'
    run ! jrastro-stat --report io --fail-if 'count>50' raw
}

@test "under light, bursts of tiny reads and writes are counted exactly, and few are listed" {
    only_on_ends
    traced light Bursts >out
    assert_equal "$(amount file write "$PWD/bytes")" '100000 100000'
    assert_equal "$(amount socket write "$(peer server)")" '100000 100000'
    assert_equal "$(amount socket read "$(peer client)")" '100001 100000'
    assert_between "$(events_in raw io | wc -l)" 12 30000
    assert_equal "$(jrastro-stat --report io --format csv --thread feeder raw |
        csv_cell count kind=socket | jq -s add)" 100000
    assert_contains "$(socket_arrows raw)" 'feeder>main'
}

# has_filled_pipe BYTES: and the next write has not ended.
has_filled_pipe() {
    [[ $(amount file write "$PWD/pipe" 2>/dev/null) == "$(($1 + 1)) $1" ]]
}

@test "under light, a write that hangs in the middle of a burst shows after kill -9" {
    only_on_ends
    local reader room F_GETPIPE_SZ=1032
    mkfifo pipe
    exec {reader}<>pipe
    room=$(perl -e "print 0 + fcntl(STDIN, $F_GETPIPE_SZ, 0)" <&"$reader")
    start_jvm "-agentpath:$AGENT=out=raw,light" Bursts pipe
    wait_until has_filled_pipe "$room"
    kill -KILL "$JVM"
    wait "$JVM" || true
    has_filled_pipe "$room"
    assert_equal "$(events_in raw io "target=$PWD/pipe" outcome=none | wc -l)" 1
}

@test "a socket alone corrects clocks that differ by seconds" {
    only_on_ends
    LD_PRELOAD=$BUILD/tests/io/fast_clock.so traced out=b Echo serve >port 3>&- &
    wait_until test -s port
    seq 20 | traced out=a Echo "$(<port)" >out
    wait $!
    # Another boot is another host.
    sed -i "s/$(</proc/sys/kernel/random/boot_id)/00000000-0000-0000-0000-000000000000/" b/*/names.raw

    run -0 jrastro-merge -o both.rst a b
    assert_contains "$output" 'is set back by 5.0'
    assert_equal "$(socket_arrows both.rst)" '200 main>server 200 server>main'
    assert_equal "$(events_in both.rst arrow kind=Socket duration_ns=0)" ''
    jrastro2paje -o both.paje both.rst
    jrastro-check both.paje
}
