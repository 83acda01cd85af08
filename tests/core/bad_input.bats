# Every reading command tells bad inputs apart, and leaves no half-written file.
load ../helpers

READERS=(jrastro-merge jrastro2paje jrastro-stat jrastro-dump 'jrastro-export --format csv')

setup() {
    "$BUILD/tests/core/scene" --random 1 4 200000 run.d
    jrastro-merge -o run.rst run.d
}

# refused INPUT CAUSE
refused() {
    local reader
    for reader in "${READERS[@]}"; do
        # shellcheck disable=SC2086 # a command and its options
        run -1 $reader -o out "$1"
        assert_contains "$output" "$1"
        assert_contains "$output" "$2"
        assert_equal "$(find . -name '*out*')" ""
    done
}

@test "missing, empty, foreign and too new inputs are told apart" {
    refused absent.rst "No such file"
    : >nothing.rst
    refused nothing.rst empty
    mkdir nothing.d
    refused nothing.d empty
    echo "some notes, long enough to hold a header" >notes.rst
    refused notes.rst "not a JRastro trace"
    printf '\x02' | dd of=run.rst bs=1 seek=8 conv=notrunc status=none
    refused run.rst "too new"
    printf '\x02' | dd of="$(echo run.d/*/status.raw)" bs=1 seek=8 conv=notrunc status=none
    refused run.d "too new"
}

@test "a cut file gives what is intact, as valid output, and its offset" {
    "$BUILD/tests/core/scene" --random 1 4 800000 long.d
    jrastro-merge -o run.rst long.d
    local size=$(($(stat -c %s run.rst) * 3 / 4))
    head -c "$size" run.rst >cut.rst
    run -1 jrastro2paje -o cut.paje cut.rst
    assert_contains "$output" "cut.rst: cut short at offset $size"
    jrastro-check cut.paje
    run -1 jrastro-merge -o mended.rst cut.rst
    assert_equal "$(summary_value mended.rst complete)" no
    assert_between "$(summary_value mended.rst calls)" 1 $(($(summary_value run.rst calls) - 1))
}

@test "a cut or missing raw stream is damage" {
    truncate -s 10000 run.d/*/stream-1.raw
    run -1 jrastro-stat run.d
    assert_contains "$output" "stream-1.raw: cut short at offset 10000"
    rm run.d/*/stream-1.raw
    run -1 jrastro-stat run.d
    assert_contains "$output" "3 of its 4 stream files"
}

@test "a failed write leaves the earlier output and the raw files whole" {
    local reader before
    before=$(cat run.d/*/* | cksum)
    for reader in jrastro-merge jrastro2paje jrastro-dump; do
        echo earlier >out
        run -1 bash -c "ulimit -f 20; $reader -o out run.d"
        assert_contains "$output" "cannot write"
        assert_equal "$(cat out) $(find . -name '.out*')" "earlier "
        run -1 bash -c "$reader run.rst >/dev/full"
        assert_contains "$output" "No space left"
    done
    assert_equal "$(cat run.d/*/* | cksum)" "$before"
}

@test "a merge that is killed leaves the earlier output" {
    local signal
    mkfifo slow
    for signal in TERM KILL; do
        echo earlier >out
        jrastro-merge -o out slow &
        exec 7>slow
        head -c 20000 run.rst >&7
        kill -"$signal" $!
        run ! wait $!
        exec 7>&-
        assert_equal "$(cat out)" earlier
    done
}

@test "an output replaces a link instead of following it, and a trace is private" {
    echo precious >victim
    ln -s victim out.rst
    jrastro-merge -o out.rst run.d
    assert_equal "$(cat victim) $(stat -c '%F %a' out.rst)" "precious regular file 600"
}

@test "a closed pipe ends a command quietly, and a terminal gets no binary" {
    run -0 bash -c 'set -o pipefail; jrastro-dump run.rst | head -n 1 >/dev/null'
    assert_equal "$output" ""
    require script
    run -2 script -qec 'jrastro-merge run.rst' /dev/null
    assert_contains "$output" "binary"
}

@test "wrong usage is status 2, and names the value" {
    run -2 jrastro-dump --from soon run.rst
    assert_contains "$output" "'soon' is not a time"
    run -2 jrastro-dump --from 2ms --to 1ms run.rst
    run -2 jrastro-dump --from 1h run.rst
    run -2 jrastro-dump --nonsense run.rst
}

@test "a stack past the limit is refused under a memory cap" {
    local stream
    "$BUILD/tests/core/scene" deep.d <<<$'0 t enter A::down\n99000000 exit'
    stream=$(echo deep.d/*/stream-1.raw)
    # One block of 15 MiB: its size, then entries of method 1, a tick apart.
    perl -0777 -i -pe 's/\0+\z//; substr($_, 24, 8) = pack("Q<", 15 << 20);
        $_ .= "\0" . "\x06\x02\x00" x 5000000; $_ .= "\0" x ((15 << 20) - length)' "$stream"
    run -1 bash -c 'ulimit -v 600000; jrastro-stat deep.d'
    assert_contains "$output" "over the limit of 4,194,304 calls"
}
