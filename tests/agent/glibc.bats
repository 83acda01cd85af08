# The agent loads in images as old as glibc 2.17, whatever it was built on.

load ../helpers

OLD_LIBRARIES=$OLD_GLIBC_DIR/lib64

@test "the agent needs no symbol of a glibc after 2.17" {
    require readelf
    local needed newer
    needed=$(readelf --wide --dyn-syms "$AGENT" | awk '$7 == "UND" && $8 ~ /@/ { print $8 }')
    assert_contains "$needed" malloc@GLIBC_
    newer=$(grep -vE '@GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?$' <<<"$needed") || true
    [[ -z $newer ]] || fail "Define these in src/agent/glibc/compat.c, or do without:" "$newer"
}

@test "glibc 2.17's loader finds each of its symbols, in the library that the agent names" {
    require "$OLD_LIBRARIES"
    LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 \
        "$OLD_LIBRARIES/ld-2.17.so" --library-path "$OLD_LIBRARIES" "$AGENT" &>loaded
    assert_contains "$(cat loaded)" "$OLD_LIBRARIES/libc.so.6"
    assert_equal "$(grep -vE '\(0x[0-9a-f]+\)$' loaded)" ""
}

@test "a JVM that runs on glibc 2.17 is recorded with every group" {
    # conda-forge builds its JDKs for that glibc.
    local java=$JDK_FOLDER/21/lib/jvm/bin/java
    require "$OLD_LIBRARIES" "$java"
    require_namespaces
    # shellcheck disable=SC2016 # for the inner shell
    unshare --map-root-user --mount sh -ec \
        'mount --bind "$0/ld-2.17.so" /lib64/ld-linux-x86-64.so.2; LD_LIBRARY_PATH=$0 exec "$@"' \
        "$OLD_LIBRARIES" "$java" -Xlog:os=info:file=os.log "-agentpath:$AGENT=out=raw,events=all" \
        -cp "$CLASSES" Busy calls
    assert_contains "$(cat os.log)" 'glibc 2.17'
    assert_equal "$(method_cell Busy.step calls) $(summary_value raw complete)" '300000 yes'
}
