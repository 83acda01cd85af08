# jrastro-check, on traces and on Pajé files.

load ../helpers
load timeline

setup() {
    printf '0 main enter A::a\n10 main spawn child=b\n20 b enter A::b\n30 b return\n40 main return\n' |
        scene run
    jrastro-merge -o run.rst run
    draw run.rst
}

# rejected FILE REASON
rejected() {
    run -1 jrastro-check "$1"
    assert_contains "$output" "$1: bad Pajé file"
    assert_contains "$output" "$2"
}

@test "each input gets a verdict, from a file, a folder, gzip or a pipe" {
    gzip -k run.paje
    run -0 jrastro-check run run.rst run.paje run.paje.gz
    assert_contains "${lines[0]}" "run: ok: trace, 1 JVM, 2 threads, 2 calls"
    assert_contains "${lines[1]}" "run.rst: ok: trace, 1 JVM, 2 threads, 2 calls"
    assert_equal "${lines[3]}" "run.paje.gz: ok: Pajé file, $(wc -l <run.paje) lines"
    local file
    for file in run.rst run.paje run.paje.gz; do
        assert_contains "$(jrastro-check <"$file")" "standard input: ok"
        assert_contains "$(jrastro-check < <(cat "$file"))" "standard input: ok"
        assert_contains "$(jrastro-check <(cat "$file"))" ": ok"
    done
}

@test "a killed run is incomplete, which is no failure" {
    printf '0 main enter A::a\n10 kill\n' | scene killed
    run -0 jrastro-check killed
    assert_contains "$output" "killed: incomplete (the JVM was killed or crashed): trace"
}

@test "a bad input fails the command, and the others are still checked" {
    head -c -9 run.rst >cut.rst
    : >empty
    run -1 jrastro-check cut.rst missing empty run.rst
    assert_contains "$output" "cut.rst: damaged: trace"
    assert_contains "$output" "missing: unreadable"
    assert_contains "$output" "empty: unreadable"
    assert_contains "$output" "run.rst: ok"
}

@test "a damaged trace still makes a valid picture, which says so" {
    scene --random 1 4 3000 long
    jrastro-merge long | head -c -200 >cut.rst
    run -1 jrastro2paje -o cut.paje cut.rst
    viewers_accept cut.paje
    grep -q '"INCOMPLETE: ' cut.paje
}

@test "what libpaje rejects is reported" {
    grep -v '^12 ' run.paje >pop.paje
    rejected pop.paje "Illegal pop"
    grep -v '^15 ' run.paje >link.paje
    rejected link.paje "Incomplete links"
    sed -E 's/^(13 [^ ]*) .*/\1/' run.paje >short.paje
    rejected short.paje "libpaje rejects it"
    sed 's/^% Time date/% Tim date/' run.paje >header.paje
    rejected header.paje "libpaje rejects it"
}

@test "a file that is not in time order is told so, with its line" {
    local exits
    exits=$(grep -n '^13 ' run.paje | cut -d : -f 1)
    sed "${exits%%$'\n'*}s/^13 [^ ]*/13 0.000000000/" run.paje >unsorted.paje
    rejected unsorted.paje "not in time order, which libpaje needs: line ${exits%%$'\n'*} is"
    refute_contains "$output" Exception
}

@test "what libpaje wrongly passes is reported" {
    sed '/^13 /s/$/ surplus/' run.paje >surplus.paje
    rejected surplus.paje "libpaje rejects it"
    grep '^%' run.paje >header.paje
    rejected header.paje "nothing follows its header"
    head -c -1 run.paje >unended.paje
    rejected unended.paje "cut short"
    gzip <run.paje | head -c -4 >cut.paje.gz
    rejected cut.paje.gz "gzip data is cut short"
}
