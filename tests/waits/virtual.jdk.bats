# bats file_tags=timing
load ../helpers
load waits

setup() {
    require_jdk 21
}

@test "20,000 virtual threads each have their calls, and share a few files" {
    play run,include=Crowd::play virtual Crowd mixed 20000
    assert_equal "$(report_cell run threads calls virtual=yes | uniq -c | xargs)" "20000 1"
    assert_between "$(find run -type f | wc -l)" 3 40
    assert_whole run
}

@test "stacks stay whole while the scheduler's own code is traced" {
    for glob in '*' 'java.util.concurrent.*'; do
        rm -rf run
        play "run,include=$glob" virtual Crowd mixed 500
        assert_equal "$(report_cell run threads thread virtual=yes | uniq -c | xargs)" "500 extra"
        assert_whole run
    done
}

@test "virtual threads have their own calls whichever groups are on" {
    play run,events=methods,include=Crowd::play virtual Crowd mixed 100
    assert_equal "$(report_cell run threads calls virtual=yes | uniq -c | xargs)" "100 1"
    require pj_dump vite
    jrastro2paje --view carriers -o run.paje run
    viewers_accept run.paje
}

@test "a monitor wait keeps its holder across carriers" {
    play run,events=methods+threads+locks virtual Crowd monitor 50
    named=$(jrastro-stat --report locks --format json run | jq 'map(select(.lock | contains("Gate"))) |
        100 * (map(select(.holder == "extra").wait_ns) | add) / (map(.wait_ns) | add) | floor')
    assert_between "$named" 95 100
}

@test "a holder that yields is not taken for its carrier" {
    play run virtual Crowd yield 50
    holders=$(jrastro-stat --report locks --format json run |
        jq -r 'map(select(.lock | contains("Gate")).holder | select(test("extra|ForkJoin"))) | unique[]')
    assert_equal "$holders" extra
}

@test "a thread that waits is not pinned" {
    require_jdk 24
    play run virtual Crowd wait 50
    mounts=$(field_of run extra mount carrier_id | wc -w)
    assert_between "$mounts" 100 1000
}
