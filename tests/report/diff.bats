# --diff joins rows on what stays the same from run to run.
# shellcheck disable=SC2016 # the dollars are in Java's class names

load ../helpers
load scenes

# joins COLUMN BEFORE AFTER: prints yes if the two names of a thread or class make one row.
joins() {
    local name traces=(before after)
    rm -rf before after
    for name in "${@:2}"; do
        if [[ $1 == thread ]]; then echo "0 $name enter A::f ()V"; else echo "0 t enter $name::f (L$name;)V"; fi |
            scene "${traces[0]}"
        traces=(after)
    done
    jrastro-stat --report slowest --format csv --diff before after | awk 'END { print NR == 2 ? "yes" : "no" }'
}

@test "names that are made up in each run join, and a program's own names do not" {
    while read -r expected column before after; do
        assert_equal "$(joins "$column" "$before" "$after") $before" "$expected $before"
    done <<'END'
yes class A$$Lambda$1.834600351 A$$Lambda$12.471910
yes class A$$Lambda$14/0x0000000800c03000 A$$Lambda$15/0x0000000800c03218
yes class A$$Lambda.0x00007f3c44000a00 A$$Lambda.0x000070aa10001c08
yes class java.lang.invoke.LambdaForm$MH.1227229563 java.lang.invoke.LambdaForm$MH.99
yes class Hidden+0x0000000800c03000 Hidden+0x0000000800c04400
yes class com.sun.proxy.$Proxy3 com.sun.proxy.$Proxy41
yes class jdk.proxy1.$Proxy0 jdk.proxy2.$Proxy7
yes class sun.reflect.GeneratedMethodAccessor1 sun.reflect.GeneratedMethodAccessor20
yes class Dao$$EnhancerBySpringCGLIB$$1f2e3d4c Dao$$EnhancerBySpringCGLIB$$a9
yes class Dao$MockitoMock$Xy12AbCd Dao$MockitoMock$99172635
yes class Item$HibernateProxy$qW3rTy Item$HibernateProxy$Zx81
no class A$$Lambda$1.8346 B$$Lambda$1.8346
no class A$1 A$2
no class A$Proxy1 A$Proxy2
no class v1.Api v2.Api
yes thread pool-1-thread-3 pool-2-thread-11
yes thread ForkJoinPool.commonPool-worker-1 ForkJoinPool.commonPool-worker-3
yes thread Thread-0 Thread-4
yes thread http-nio-auto-1-exec-3 http-nio-auto-2-exec-7
no thread shard-1 shard-2
no thread pool-1-thread-1 Thread-1
END
}

# waits LOCK...: the thread waits for each in turn, for as long as its class's name.
waits() {
    local lock time=0
    for lock; do
        echo "$time pool-$#-thread-1 block lock=$lock holder=Thread-$#"
        time=$((time + ${#lock} - 2))
        echo "$time pool-$#-thread-1 acquire lock=$lock"
    done
}

@test "a lock's number does not part its rows" {
    waits Cache@1 | scene before
    waits Log@1 Cache@2 | scene after
    assert_equal "$(jrastro-stat -r locks -f csv --diff before after | csv_cell lock,wait_ns_base,wait_ns_delta)" \
        $'Log@1 0 3\nCache@2 5 0'
}

@test "rows that are alike pair by their counts, whatever their times" {
    calls t 'p.$Proxy1' 2 100 t 'p.$Proxy2' 5 1 | scene before
    calls t 'p.$Proxy2' 2 1 t 'p.$Proxy3' 5 100 | scene after
    assert_equal "$(jrastro-stat -r methods -f csv --diff before after | csv_cell calls_delta | xargs)" '0 0'
}

@test "threads that a program numbers itself keep their own rows" {
    calls io-thread-1 A 1 1 io-thread-2 A 5 1 | scene before
    calls io-thread-1 A 5 1 io-thread-2 A 1 1 | scene after
    assert_equal "$(jrastro-stat -r threads -f csv --diff before after | csv_cell thread,calls_delta)" \
        $'io-thread-1 4\nio-thread-2 -4'
}

@test "a trace of any release gives the same columns, and added ones move no others" {
    local old=$ROOT/tests/format1/every-event.rst header report
    printf '0 t enter A::f\n30 t return\n' | scene before
    printf '0 t enter A::f\n50 t return\n' | scene after
    for report in methods locks slowest probes; do
        assert_equal "$(jrastro-stat -r "$report" -f csv "$old" | sed -n 1p)" \
            "$(jrastro-stat -r "$report" -f csv after | sed -n 1p)"
    done
    header=$(jrastro-stat -r methods -f csv --diff "$old" "$old" | sed -n 1p)
    assert_equal "${header#*,partial,}" "$(echo {calls,thrown,{total,self,self_running,min,max,p50,p99}_ns}_{base,delta} partial_base \
        {self_cpu,self_io,probe}_ns {self_cpu,self_io,probe}_ns_{base,delta} | tr ' ' ,)"
    assert_equal "$(jrastro-stat -r methods -f csv --diff before after | csv_cell self_ns,self_ns_base,self_ns_delta)" '50 30 20'
}

# reads KIND TARGET BYTES...: one read after another.
reads() {
    local time=0
    echo '0 - jvm pid=1 groups=io'
    while (($# > 0)); do
        echo "$time t io operation=read duration=open kind=$1 target=$2"
        echo "$((time += 10)) t io_end bytes=$3"
        shift 3
    done
}

@test "targets that differ by chance are summed, however many each run has" {
    reads socket a:40001 1 socket a:50002 5 socket db:5432 7 socket db:5433 8 \
        file /tmp/x8234098234098234.tmp 3 file /proc/77/stat 2 file /data/part-1 4 | scene before
    reads socket a:33000 2 socket a:60999 2 socket a:40001 2 socket db:5432 7 socket db:5433 8 \
        file /tmp/x1230981230981231.tmp 3 file /proc/4242/stat 2 file /data/part-2 4 | scene after
    assert_equal "$(jrastro-stat -r io -f csv --diff before --sort target after | csv_cell target,count_delta,bytes_delta,max_ns)" \
        "$(printf '%s\n' '/data/part-1 -1 -4 0' '/data/part-2 1 4 10' '/proc/*/stat 0 0 10' '/tmp/x*.tmp 0 0 10' \
            'a:* 1 0 10' 'db:5432 0 0 10' 'db:5433 0 0 10')"
}
