# Every reading command tells bad inputs apart, and leaves no half-written file.
load ../helpers
load commands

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
    printf 'FLR\0\0\2\0\1%040d' 0 >flight.jfr
    refused flight.jfr "a Flight Recorder file; read it with the JDK's jfr"
    jrastro2paje -o run.paje.gz run.rst
    run -1 jrastro-stat run.paje.gz
    assert_contains "$output" "a Pajé timeline, which ViTE opens"
    jrastro-export --format perfetto -o run.json run.rst
    refused run.json "give the trace that it was made from"
    printf '\x03' | dd of=run.rst bs=1 seek=8 conv=notrunc status=none
    refused run.rst "too new"
    "$BATS_TEST_DIRNAME/forge" 'header(3)' >newer.rst
    refused newer.rst "too new: it has format version 3"
    printf '\x03' | dd of="$(echo run.d/*/status.raw)" bs=1 seek=8 conv=notrunc status=none
    refused run.d "too new"
}

# One with several checkpoints.
lengthen() {
    scene --random 1 4 800000 long.d
    jrastro-merge -o run.rst long.d
}

last_return() {
    jrastro-dump --from -1ms "$1" | only_events exit how=return | tail -n 1
}

@test "jrastro-check finds a flipped bit, and the other commands resume after it" {
    lengthen
    perl -0777 -pe 'substr($_, length() / 2, 1) ^= "\1"' run.rst >flipped.rst
    run -1 jrastro-check flipped.rst
    assert_contains "$output" "flipped.rst: damaged at offset"
    run -1 jrastro2paje -o flipped.paje flipped.rst
    jrastro-check flipped.paje
    run -1 jrastro-merge -o mended.rst flipped.rst
    assert_contains "$(last_return mended.rst)" how=return
    assert_equal "$(last_return mended.rst)" "$(last_return run.rst)"
    run -1 jrastro-stat --format csv flipped.rst
    assert_contains "$output" $'\n'"calls,$(summary_value mended.rst calls)"$'\n'
    assert_contains "$output" complete,no
}

@test "a cut file gives what is intact, as valid output, and its offset" {
    lengthen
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
    local size
    for size in 4096 0; do
        truncate -s "$size" run.d/*/stream-1.raw
        run -1 jrastro-stat run.d
        assert_contains "$output" "stream-1.raw: cut short at offset $size"
    done
    rm run.d/*/stream-1.raw
    run -1 jrastro-stat run.d
    assert_contains "$output" "3 of its 4 streams"
}

@test "wrong usage is status 2, and names the value" {
    run -2 jrastro-dump --from soon run.rst
    assert_contains "$output" "'soon' is not a time"
    run -2 jrastro-dump --from 2ms --to 1ms run.rst
    run -2 jrastro-dump --from 1h run.rst
    run -2 jrastro-dump --nonsense run.rst
}
