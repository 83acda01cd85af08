load ../helpers

# alloc_cell CLASS COLUMN
alloc_cell() {
    report_cell raw alloc "$2" "class=$1"
}

# has_freed OBJECTS
has_freed() {
    (($(events_in raw free 2>/dev/null | wc -l) >= $1))
}

each_object_once() {
    assert_lines report_cell raw alloc class,objects,freed_objects <<END
Shapes\$Circle 30 30
Shapes\$Shape 1 $1
Shapes\$Shape[] 1 0
Shapes\$Square 100 90
char[][] 1 1
long[] 1 0
short[] 3 3
short[][] 1 1
END
    assert_between "$(alloc_cell 'long[]' bytes)" 8012 8024
    assert_between "$(alloc_cell "Shapes\$Square" bytes)" 1600 2400
}

@test "each object is made and freed once, under its real class, and is its calls' receiver" {
    run -0 traced "events=methods+objects,exclude=Shapes\$Circle" -Xcheck:jni Shapes \
        < <(wait_until has_freed 127)
    assert_equal "$output" ""
    # The copy ran no constructor, and is known only as a receiver.
    each_object_once 2
    jrastro2paje --view objects raw >objects.paje
    assert_equal "$(grep -o 'Shapes.Square#[0-9]*' objects.paje | sort -u | wc -l)" 100
}

@test "objects are followed without calls too" {
    wait_until has_freed 126 | traced events=objects Shapes
    each_object_once 1
    assert_equal "$(summary_value raw calls)" 0
}

@test "samples add up to what was allocated, for small objects and large" {
    require_jdk 11
    traced events=alloc -Xmx256m Churn
    assert_between "$(alloc_cell "Churn\$Small" objects)" 18000000 22000000
    assert_between "$(alloc_cell 'double[]' objects)" 900 1100
    assert_between "$(alloc_cell 'double[]' bytes)" $((900 << 19)) $((1100 << 19))
    assert_equal "$(alloc_cell 'double[]' estimated)" yes
}

@test "a JVM that cannot sample says so, and records the rest" {
    ((JDK_VERSION < 11)) || skip "this JDK can sample"
    run -0 traced events=alloc+methods Shapes
    assert_contains "$output" "cannot give allocation samples"
    assert_contains "$(summary_value raw unavailable)" "allocation samples"
    assert_equal "$(method_cell Shapes.make calls)" 1
}
