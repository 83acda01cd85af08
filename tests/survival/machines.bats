# The JVM's own variety.

load ../helpers
load survival

# survives_with JVM_OPTION...
survives_with() {
    "$JAVA" "$@" -version || lacking "a JDK that has $*"
    survives 0 '50000 5' "$@" Survivor 100000 daemons gc 10
    holds 100010 yes
    assert_between "$(report_cell raw gc duration_ns | wc -l)" 1 100
}

@test "the Serial collector" {
    survives_with -XX:+UseSerialGC
}

@test "the Parallel collector" {
    survives_with -XX:+UseParallelGC
}

@test "G1" {
    survives_with -XX:+UseG1GC
}

@test "ZGC" {
    survives_with -XX:+UseZGC
}

@test "Shenandoah" {
    survives_with -XX:+UseShenandoahGC
}

@test "the interpreter alone" {
    survives_with -Xint
}

@test "compact object headers" {
    survives_with -XX:+UseCompactObjectHeaders
}

@test "class unloading in a loop takes no memory" {
    require_jdk 11
    # The compilers are off, since their memory comes and goes.
    # Freed blocks in glibc's per-thread caches count as in use, and take 6,000 classes to settle.
    export GLIBC_TUNABLES=glibc.malloc.tcache_count=0
    run -0 --separate-stderr "${TRACED[@]}" -Xint -XX:+UseSerialGC -Xlog:class+unload:unloads \
        Survivor unload
    # The warm-up is long, since samples keep finding new lines of the JDK's loader at first.
    # The least that malloc gives is 32 bytes. Each 32 KiB chunk that the JVM pools adds 4.
    # Before JDK 26, the JVM keeps a block of ids for each loader that was in a stack, which adds 16.
    assert_between "$output" -1000 31
    assert_between "$(grep -c 'unloading class Work' unloads)" 14900 15000
    holds 15000 yes
    # The unloaded classes were in stacks, up to the last.
    assert_between "$(report_cell raw waits count activity=sleep)" 1400 1500
}
