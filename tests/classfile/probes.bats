# Which probes fire, and in what order. Probes.java explains the notation.

load ../helpers
load rewriting

# trace KINDS: the probes that Awkward fires.
trace() {
    local folder=$BATS_FILE_TMPDIR/$1
    if [[ ! -d $folder ]]; then
        copy_program "$CLASSES" Awkward "$folder"
        rewrite Probes "$1" "$folder"
        run_from "$folder" Awkward 2>"$folder.log" >/dev/null
    fi
    cat "$folder.log"
}

# assert_scene KINDS NAME EVENTS...
assert_scene() {
    assert_equal "$(trace "$1" | grep "^$2(")" "$2( ${*:3}"
}

@test "an exception in an argument of super() leaves the constructor" {
    assert_scene calls superArgumentThrows \
        'Child.<init>( !NumberFormatException) ^NumberFormatException )'
}

@test "the catcher closes a constructor whose super() threw" {
    assert_scene calls superThrows \
        'Child.<init>( Parent.<init>( !IllegalStateException) ?) ^IllegalStateException )'
}

@test "the receiver is reported after super() or this(), and not after another constructor" {
    assert_scene calls,receiver freshParent 'Child.<init>(' \
        'Child.<init>( Parent.<init>( @Parent ) Parent.<init>( @Child ) @Child )' \
        'Child.<init>( Parent.<init>( @Child ) @Child )' '@Child ) )'
}

@test "a method that catches its own exception exits once" {
    assert_scene calls catchesItsOwn '^ArithmeticException )'
}

@test "an exception is seen at each exit and at finally, but not at synchronized" {
    local left='!IllegalStateException)' caught='^IllegalStateException'
    assert_scene calls unwinds "cleansUp( locked( fail( $left $left $caught $left $caught )"
}

@test "each return is one exit" {
    assert_scene calls results 'wide( ) wide( ) half( ) )'
}

@test "class initialisers and lambda bodies take probes" {
    assert_scene calls initialiser \
        'Broken.<clinit>( !NumberFormatException) ^ExceptionInInitializerError )'
    assert_scene calls lambda '0( ) )'
}

@test "each kind of array is reported" {
    assert_scene calls,arrays arrays 'int[] String[] long[][] )'
    assert_equal "$(trace arrays)" 'int[] String[] long[][] int[][]'
}

@test "exception probes work alone" {
    assert_contains "$(trace exceptions)" "!NumberFormatException) ^NumberFormatException \
!IllegalStateException) ^IllegalStateException ^ArithmeticException !IllegalStateException)"
}

@test "hooks get the chosen arguments, nest, and run at both kinds of exit" {
    assert_contains "$(trace hooks)" \
        'before:ok,Awkward,7,false before after after:Awkward before:no,Awkward,8,true before failed after:Awkward after'
}

@test "hooks run inside call probes" {
    assert_scene "$ALL_KINDS" hooks before \
        'hooked( @Awkward before:ok,Awkward,7,false before after after:Awkward )' \
        'hooked( @Awkward before:no,Awkward,8,true before failed after:Awkward !IllegalStateException)' \
        '^IllegalStateException after )'
}

@test "type annotations and local variables point at what they did" {
    copy_program "$CLASSES" Annotated copy
    rewrite Probes "$ALL_KINDS" copy
    expected=$(java -cp "$CLASSES:$ASM_JAR" Annotated "$CLASSES/Annotated.class")
    assert_contains "$expected" '[value, [catch]] java/lang/ClassCastException'
    assert_contains "$expected" '[value, [new]] NEW'
    assert_equal "$(java -cp "$CLASSES:$ASM_JAR" Annotated copy/Annotated.class)" "$expected"
}

@test "a class is not probed twice" {
    copy_program "$CLASSES" Awkward once
    rewrite Probes "$ALL_KINDS" once
    cp -r once twice
    rewrite Probes "$ALL_KINDS" twice
    diff -r once twice
    assert_equal "$(cat twice.methods)" ''
}
