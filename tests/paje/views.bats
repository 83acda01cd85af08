# The objects, classes and carriers views, and --max-states.

load ../helpers
load timeline

shared_object() {
    scene run <<'END'
0 a enter Bank::main
5 a alloc object=1 class_name=Savings bytes=16
6 a alloc object=2 class_name=Savings bytes=16
10 a enter Account::add receiver=1
20 b enter Account::take receiver=1
25 b enter Account::log receiver=2
26 b enter Account::check receiver=1
27 b exception class_name=Overdrawn
27 b throw
28 b return
30 a return
40 b return
50 b enter Account::take receiver=1
55 - free object=1
60 b return
70 a return
END
}

@test "two threads inside one object get a row each" {
    shared_object
    draw --view objects run
    assert_lines states Method <<'END'
Bank class|0|70|0|Bank.main
Savings#1|10|30|0|Account.add
Savings#1 (2)|20|40|0|Account.take
Savings#1 (2)|26|27|1|Account.check
Savings#2|25|28|0|Account.log
Savings#1|50|60|0|Account.take
END
    assert_equal "$(instants Exception)" "Savings#1 (2)|27|Overdrawn"
    assert_equal "$(grep -c '^7 0.000000060 O ' run.paje)" 2
}

@test "the classes view groups the same rows by class" {
    shared_object
    draw --view objects run
    states Method >objects.txt
    draw --view classes run
    assert_lines states Method <objects.txt
    assert_lines rows Object <<'END'
Bank|Bank class
Savings|Savings#1
Savings|Savings#1 (2)
Savings|Savings#2
END
}

@test "the carriers view shows which virtual thread ran where" {
    scene run <<'END'
0 pool-1 thread_start
0 pool-2 thread_start
10 ~red mount carrier=pool-1 duration=10
20 ~blue mount carrier=pool-1 duration=30
30 ~red mount carrier=pool-2 duration=10
100 exit
END
    draw --view carriers run
    assert_lines states 'Virtual thread' <<'END'
pool-1 carrier|10|20|0|red
pool-1 carrier|20|50|0|blue
pool-2 carrier|30|40|0|red
END
    draw --view carriers --max-states 1 run
    assert_equal "$(states 'Virtual thread')" "pool-1 carrier|20|50|0|blue"
    draw --view carriers --from 60ns run
    assert_contains "$(<said.txt)" "no virtual thread ran"
}

@test "--max-states keeps a caller before a callee that is as long" {
    scene run <<'END'
0 main thread_start
10 main enter A::short
12 main return
20 main enter A::outer
20 main enter A::inner
90 main return
90 main return
100 exit
END
    draw --max-states 2 run
    assert_lines states '' <<'END'
main|0|100|0|Running
main stack|20|90|0|A.outer
END
    assert_contains "$(<said.txt)" "left out 2 of 4 states; the shortest kept lasts 70 ns"
}

@test "--max-states keeps the longest states of random runs" {
    local seed view
    for seed in 1 2 3; do
        scene --random "$seed" 6 3000 "run$seed"
        for view in threads objects classes; do
            draw --view "$view" "run$seed"
            states '' | grep -v '|Incomplete$' >all.txt
            draw --view "$view" --max-states 50 "run$seed"
            states '' | grep -v '|Incomplete$' >kept.txt
            assert_equal "$(durations <kept.txt)" "$(durations <all.txt | head -n 50)"
            assert_equal "$(comm -23 <(cut -d '|' -f 2,3,5 kept.txt | sort) \
                <(cut -d '|' -f 2,3,5 all.txt | sort))" ""
        done
    done
}

durations() {
    awk -F '|' '{ print $3 - $2 }' | sort -rn
}

@test "--max-states thins thousands of threads, with their arrows" {
    awk 'BEGIN { print "0 main enter A::main"
                 for (n = 1; n <= 2000; n++) print n, "main spawn child=t" n "\n" n, "t" n, "enter A::run"
                 for (n = 2000; n >= 1; n--) print 5000 - n, "t" n, "thread_end" }' | scene run
    jrastro-merge -o run.rst run
    draw --max-states 100000 - < <(cat run.rst)
    assert_equal "$(row_names Thread | wc -l)" 100
    assert_equal "$(links | wc -l)" 99
    assert_contains "$(<said.txt)" "left out 1,901 of 2,001 threads; see --max-rows"
    assert_contains "$(<said.txt)" "left out 1,901 of 2,000 arrows"
    draw --max-states 100000 --max-rows 3 run.rst
    assert_equal "$(row_names Thread | paste -s -d ' ')" "main t1 t2"
}

@test "wrong usage is refused" {
    run -2 jrastro2paje --view methods run
    assert_contains "$output" "threads, objects, classes, carriers"
    run -2 jrastro2paje --max-states 0 run
    run -2 jrastro2paje --max-rows 5 run
}

@test "--max-states gives a window its own most contended locks" {
    awk 'BEGIN {
        for (i = 1; i <= 12; i++) print i * 100, "t block lock=Brief@" i "\n" i * 100 + 1, "t acquire lock=Brief@" i
        print "2000 t block lock=Long@13\n2500 t acquire lock=Long@13"
        for (i = 14; i <= 25; i++) print i * 10000, "t block lock=Later@" i "\n" i * 10000 + 5000, "t acquire lock=Later@" i
    }' | scene run
    draw --max-states 1000 --to 3us run
    assert_equal "$(row_names Monitor | wc -l)" 10
    assert_contains "$(row_names Monitor)" Long@13
}
