load ../helpers
load ../paje/viewers

views_load() {
    local view
    for view in threads objects classes carriers; do
        jrastro2paje --view "$view" --max-states 2000 -o "$view.paje" run.rst
        viewers_accept "$view.paje"
    done
}

@test "javac writes the same classes with every group on, and all views load" {
    mkdir plain traced
    javac -d plain "$ROOT/tests/vm/java/Watched.java"
    jrastro-record -o run.rst -e all -i 'com.sun.tools.javac.comp.*' -- \
        javac -d traced "$ROOT/tests/vm/java/Watched.java"
    diff -r plain traced
    assert_equal "$(summary_value run.rst ignored_log_lines)" 0
    views_load
}

@test "H2 gives the same answer with every group on, and all views load" {
    require "$H2_JAR"
    local command=("$JAVA" -cp "$H2_JAR:$WORKLOAD_CLASSES" H2Bank 2 10)
    "${command[@]}" >plain
    jrastro-record -o run.rst -e all -- "${command[@]}" >recorded
    diff plain recorded
    assert_equal "$(summary_value run.rst complete)" yes
    views_load
}
