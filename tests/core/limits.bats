# Input past the limits of docs/format.md is refused, under caps on memory and processor time.
load ../helpers

METHOD='record(METHOD, [1])'

capped() (
    ulimit -v 600000 -t 20 && exec "$@"
)

# read_forged STATUS EXPRESSION: of a file under 64 KiB.
read_forged() {
    "$BATS_TEST_DIRNAME/forge" "$2" >forged.rst
    assert_between "$(stat -c %s forged.rst)" 1 65536
    run "-$1" capped jrastro-check forged.rst
}

# accepted EXPRESSION: a file at the limit shows that only the excess is wrong with its twin.
accepted() {
    read_forged 0 "$1"
}

# refused EXPRESSION CAUSE
refused() {
    read_forged 1 "$1"
    assert_contains "$output" "$2"
}

@test "the depth of a stack" {
    local stream
    scene deep.d <<<$'0 t enter A::down\n99000000 exit'
    stream=$(echo deep.d/*/stream-1.raw)
    # One block of 15 MiB: its size, then entries of method 1, a tick apart.
    perl -0777 -i -pe 's/\0+\z//; substr($_, 24, 8) = pack("Q<", 15 << 20);
        $_ .= "\0" . "\x06\x02\x00" x 5000000; $_ .= "\0" x ((15 << 20) - length)' "$stream"
    run -1 capped jrastro-stat deep.d
    assert_contains "$output" "over the limit of 4,194,304 calls"
}

@test "the length of a name" {
    accepted 'catalogue(record(NAME, [1], "x" x 65535))'
    refused 'catalogue(record(NAME, [1], "x" x 65536))' damaged
    refused 'catalogue(chr(NAME << 2) . varint(1 << 40))' damaged
}

@test "an id claims no room for the threads, methods or names before it" {
    local id
    accepted "catalogue(record(THREAD, [2, 2, 0, 1]), $METHOD, record(NAME, [1]))"
    for id in $(((1 << 24) - 1)) $((1 << 26)) $((1 << 32 | 1)) $((1 << 32 | 2)); do
        refused "catalogue(record(THREAD, [$id, 2, 0, 1]))" damaged
        refused "catalogue(record(METHOD, [$id]))" damaged
        refused "catalogue(record(NAME, [$id]))" damaged
    done
}

@test "an id in a raw directory claims no room either" {
    local definition
    for definition in 'thread id=67108864' 'name id=67108864' 'method id=16777215'; do
        rm -rf run.d
        scene run.d <<<"0 t enter A::a"$'\n'"0 - $definition"
        run -1 capped jrastro-check run.d
        assert_contains "$output" "names.raw: damaged"
    done
}

@test "the full names of definitions that share one long name" {
    local name='record(NAME, [1], "x" x 65535)' definition
    # shellcheck disable=SC2016 # Perl's variable
    for definition in 'METHOD, [$_, 1]' 'PROBE, [$_, 1]' 'LOCK, [$_, 1, 0, 1]'; do
        accepted "catalogue($name, join '', map { record($definition) } 1 .. 1000)"
        refused "catalogue($name, join '', map { record($definition) } 1 .. 1100)" "bytes of full names"
    done
}

@test "more deadlocked threads than threads" {
    refused 'catalogue(record(DEADLOCK, []) x (1 << 20))' damaged
}

@test "the number of JVMs" {
    accepted 'catalogue(record(JVM, [1]) x 65535)'
    refused 'catalogue(record(JVM, [1]) x 2000000)' "over the limit of 65,536 JVMs"
}

@test "the steps and events of a slice" {
    accepted "catalogue($METHOD), slice(1 << 20, 0)"
    refused "catalogue($METHOD), slice((1 << 20) + 2, 0)" damaged
    refused "catalogue($METHOD), slice(2, 0, 1 << 31)" damaged
    accepted "catalogue(), slice(0, 1 << 17)"
    refused "catalogue(), slice(0, (1 << 17) + 1)" damaged
}

@test "the size of a section" {
    refused 'header(1), section(1, "x", (1 << 32) - 1)' "over the limit of 16"
    refused 'catalogue(), section(2, "x", (16 << 20) + 1)' "over the limit of 16"
    refused 'header(1), section(1, "x", 16 << 20)' damaged
}

@test "the ratio of a catalogue's size to its stored size" {
    # Nearly 16 MiB of a kind of record that readers pass over.
    local padding='record(63, [], "x" x 65535) x 255'
    accepted "catalogue($padding)"
    refused "catalogue($padding, $padding)" "over the limit of 64 times its stored size"
}
