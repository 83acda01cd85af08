# How much of the CPU time `hot` gives each method, against the kernel's clock. See docs/stacks.md.
# bats file_tags=timing
load ../helpers
load ../attach/attach
load ../time/time

# A share comes from a hundred or so samples, so chance alone can put one run past the margin.
# shellcheck disable=SC2034 # for bats
BATS_TEST_RETRIES=1

POINTER_SCENES=(inlined stub library)
WEIGHT_SCENES=(pool new deep)
((JDK_VERSION < 21)) || WEIGHT_SCENES+=(virtual)

# play NAME WRAPPER... -- SCENE...: into NAME, with the true shares in NAME.truth.
play() {
    local name=$1 wrapper=()
    while shift && [[ $1 != -- ]]; do wrapper+=("$1"); done
    "${wrapper[@]}" "$JAVA" "-agentpath:$AGENT=out=$name,light" -cp "$CLASSES" \
        -XX:CompileCommand=quiet -XX:CompileCommand=inline,Shares::costly Shares "${@:2}" >"$name.truth"
}

# time_of TRACE SCENE COLUMN PATTERN: summed over the methods that match.
time_of() {
    jrastro-stat --report hot --format json --thread "$2*" "$1" |
        jq --arg column "$3" --arg pattern "$4" 'map(select(.method | test($pattern))[$column]) | add // 0'
}

# assert_share TRACE SCENE COLUMN PATTERN [WHOLE_COLUMN WHOLE_PATTERN]: by default, of all the time.
assert_share() {
    local truth
    truth=$(sed -n "s/^$2 //p" "$1.truth")
    assert_between $((100 * $(time_of "${@:1:4}") / $(time_of "$1" "$2" "${5:-self_ns}" "${6:-.}"))) \
        $((truth - 10)) $((truth + 10))
}

assert_pointers() {
    assert_equal "$(report_cell "$1" summary value key=unavailable | grep -c inlined)" 0
    assert_share "$1" inlined self_ns '^Shares.costly$' total_ns '^Shares.cpuOf$'
    (($(time_of "$1" stub self_ns '^<stub>.*arraycopy') > $(time_of "$1" stub self_ns .) / 2))
    (($(time_of "$1" library self_ns '^<native>') > $(time_of "$1" library self_ns .) / 2))
    run -0 jrastro-export --format folded --samples "$1"
    assert_contains "$output" ';Shares.both;Shares.costly '
    grep -qE ';Shares.(copy|lambda.stub.0);(.unknown.;)?<stub>\.' <<<"$output"
    grep -qE ';java.util.zip.Deflater.deflateBytes[A-Za-z]*;<native>\.' <<<"$output"
}

assert_weights() {
    local scene cpu
    for scene in "${WEIGHT_SCENES[@]}"; do
        if [[ $scene == deep ]]; then
            assert_share "$1" deep total_ns '^Shares.farDown$'
        else
            assert_share "$1" "$scene" total_ns '^Shares.brief' total_ns '^Shares.(brief|steady)'
        fi
    done
    cpu=$(time_in "$1" '*' cpu)
    assert_between "$(time_of "$1" '' self_ns .)" "$cpu" $((cpu * 102 / 100))
    assert_between "$(time_of "$1" '' self_ns '^.no sample.$')" 0 $((cpu / 5))
    assert_contains "$(jrastro-export --format folded --samples --thread deep "$1")" \
        ';Shares.descend;[unknown];Shares.descend;'
}

@test "inlined methods, stubs and native code have their time, by perf events" {
    require_perf_events
    play raw -- "${POINTER_SCENES[@]}"
    assert_pointers raw
}

@test "and by timers, under a filter that kills for perf events" {
    play raw "$FORBID" perf_event_open -- "${POINTER_SCENES[@]}"
    assert_pointers raw
}

@test "short bursts, short threads and deep stacks have their time, and it all adds up" {
    play raw -- "${WEIGHT_SCENES[@]}"
    assert_weights raw
}
