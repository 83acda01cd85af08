# What leaves the machine: a cut trace holds nothing that was filtered out, an output is no more
# readable than its trace, and no option is accepted and then ignored.
load ../helpers

setup() {
    scene run.d <"$ROOT/tests/format2/every-event.scene"
    jrastro-merge -o run.rst run.d 2>/dev/null
}

# All the bytes of a merged file, with its sections inflated.
inflated() {
    perl -MCompress::Zlib -0777 -ne 'print; print scalar uncompress(substr $_, pos() - 2) // ""
        while /\x78\x01/g' "$1" | tr -c '[:print:]' '\n'
}

# cut_holds KEPT GONE FILTER...: both are lists of words, which the whole trace has.
cut_holds() {
    local word whole cut
    jrastro-merge "${@:3}" -o cut.rst run.rst
    jrastro-check cut.rst
    whole=$(inflated run.rst) cut=$(inflated cut.rst)
    for word in $1; do assert_contains "$cut" "$word"; done
    for word in $2; do
        assert_contains "$whole" "$word"
        refute_contains "$cut" "$word"
    done
}

@test "a merge without some methods has them in no stack, task, remark or event" {
    cut_holds 'accept Order.run' add -x Ledger
    assert_equal "$(jrastro-export --format folded --samples cut.rst)" "Server.accept 60"
    cut_holds 'add main' 'Order arg1 huge tiny serve Shop.main' \
        -x Order -x '*::huge' -x '*::tiny' -x '*::serve'
    cut_holds 'accept close' 'Order Audit add serve huge count' -i Server
}

@test "a merge of some threads has neither the names nor the stacks of the others" {
    cut_holds 'pool-1 Ledger ledger.log' 'acceptor accept audit clerk alpha:4000 checkout Sync' \
        --thread pool-1
    assert_equal "$(report_cell cut.rst threads thread)" pool-1
    assert_contains "$(events_in cut.rst state state=Blocked)" "holder=thread-"
    refute_contains "$(jrastro2paje --short-names cut.rst)" thread-
}

@test "a merge of one JVM, one window or the long calls has nothing of the rest" {
    cut_holds 'Server acceptor' 'Shop Till Client beta clerk com.typo checkout caller' --jvm Server
    assert_equal "$(report_cell cut.rst deadlocks thread)" ""
    cut_holds 'acceptor close' 'clerk visitor audit Order Ledger ledger.log checkout' --from 5000010ns
    cut_holds 'Server' 'close checkout' --to 400ns
    assert_equal "$(report_cell cut.rst deadlocks thread)" ""
    cut_holds 'accept' 'arg1' --min-duration 1us
}

@test "a dump or an export leaves out what the JVM did to a method that is left out" {
    assert_contains "$(jrastro-dump run.rst)" $'compile\tmethod=Shop.serve'
    run -0 jrastro-dump -x '*::serve' -x Ledger run.rst
    refute_contains "$output" $'compile\t'
    refute_contains "$output" deoptimised
    refute_contains "$output" Ledger.add
}

@test "an output is no more readable than its inputs" {
    local command mode
    umask 022
    for command in jrastro-{dump,stat,check} jrastro2paje 'jrastro-explain --thread pool-1' \
        'jrastro-export --format '{html,csv,perfetto,folded}; do
        for mode in 600 640 644; do
            chmod "$mode" run.rst
            $command -o out run.rst
            assert_equal "$command $(stat -c %a out)" "$command $mode"
        done
        $command -o out < <(cat run.rst)
        assert_equal "$(stat -c %a out)" 600
    done
    chmod -R go+rX run.d
    jrastro-dump -o out run.d
    assert_equal "$(stat -c %a out)" 644
    chmod 600 run.d/1-*/names.raw
    jrastro-dump -o out run.rst run.d
    assert_equal "$(stat -c %a out)" 600
    (umask 027 && jrastro-dump -o out <run.rst)
    assert_equal "$(stat -c %a out)" 640
    if ((EUID == 0)); then
        chmod 640 run.rst && chgrp 65534 run.rst
        jrastro-dump -o out run.rst
        assert_equal "$(stat -c %a out)" 600
    fi
}

@test "the page names no folder" {
    mkdir customer-x
    head -c -200 run.rst >customer-x/cut.rst
    cp -r run.d customer-x
    echo 'alpha 0 alpha 0' >customer-x/sync.txt
    run -1 jrastro-export --format html -o cut.html "$PWD/customer-x/cut.rst"
    jrastro-export --format html --sync customer-x/sync.txt -o run.html customer-x/run.d/
    grep -q '"inputs":\["run.d"\]' run.html
    run -1 grep -c -e customer-x -e "$PWD" cut.html run.html
}

@test "each filter changes each output, or is refused" {
    local command filter
    scene --random 1 4 20000 random.d
    for command in jrastro-{dump,merge} jrastro2paje{,' --view '{objects,classes,carriers}} \
        'jrastro-export --format '{html,csv,perfetto,folded,'folded --samples --activity active'}; do
        $command run.rst random.d >whole 2>/dev/null
        for filter in '--from 140ns' '--to 230ns' '--thread pool-1' '--jvm Shop' '-i Order' \
            '-x Server' '--min-duration 1us'; do
            # shellcheck disable=SC2086 # the options are to be split
            run $command $filter -o part run.rst random.d
            ((status == 0)) || assert_contains "$output" "cannot apply ${filter% *}"
            ((status != 0)) || ! cmp -s whole part || fail "$command ignores $filter"
        done
    done
    run -2 jrastro-export --format folded --activity cpu random.d
    run -2 jrastro-check --thread pool-1 run.rst
    run -2 jrastro2paje --view objects --arrows none run.rst
}
