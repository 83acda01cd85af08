load ../helpers

# install_from SOURCE PREFIX
install_from() (
    cd "$1" && ./configure -q --prefix="$2" CFLAGS=-O0 CXXFLAGS=-O0 && make -s -j2 && make -s install
)

# The tests share one build from the tarball, installed under a prefix with a space.
setup_file() {
    export PREFIX="$BATS_FILE_TMPDIR/my prefix" SOURCE=$BATS_FILE_TMPDIR/source
    unset MAKEFLAGS MAKELEVEL
    mkdir "$SOURCE"
    make -s -C "$BUILD" dist
    mv "$BUILD"/jrastro-*.tar.gz "$BATS_FILE_TMPDIR/jrastro.tar.gz"
    tar -xf "$BATS_FILE_TMPDIR/jrastro.tar.gz" -C "$SOURCE" --strip-components 1
    install_from "$SOURCE" "$PREFIX"
    # No path that the build knew leads anywhere now.
    mv "$SOURCE" "$SOURCE.moved"
}

# run_main_job PREFIX: through env, so that the JVM names the agent that it picked up.
run_main_job() {
    require "$H2_JAR"
    run --separate-stderr "$1/bin/jrastro-record" -o run.rst -i 'H2Bank' -- \
        env "$JAVA" -cp "$H2_JAR:$WORKLOAD_CLASSES" H2Bank 4 100
    assert_equal "$status $output" "0 8000000 36053170 400"
    # shellcheck disable=SC2154 # set by run
    assert_contains "$stderr" "-agentpath:$1/lib/libJRastro.so"
    assert_equal "$("$1/bin/jrastro-stat" --report methods --format csv run.rst |
        csv_cell calls method=H2Bank.teller)" 4
    "$1/bin/jrastro2paje" run.rst >run.paje
    "$1/bin/jrastro-check" run.paje
}

@test "the tarball holds every file under version control" {
    [[ -e $ROOT/.git ]] || skip "needs a clone"
    tar -tf "$BATS_FILE_TMPDIR/jrastro.tar.gz" | cut -d / -f 2- | sort -u >packed
    assert_equal "$(git -C "$ROOT" ls-files | grep -v '^\.' | sort | comm -23 - packed)" ""
}

@test "an installed copy runs the main job without its source" {
    run_main_job "$PREFIX"
}

@test "a copy installed from a clone runs the main job once the clone is deleted" {
    [[ -e $ROOT/.git ]] || skip "needs a clone"
    git clone -q --depth 1 "file://$ROOT" clone
    autoreconf -i clone
    install_from clone "$PWD/my prefix"
    rm -rf clone
    run_main_job "$PWD/my prefix"
}

@test "an installed copy without its agent says so" {
    mkdir bin
    cp "$PREFIX/bin/jrastro-record" bin
    run -125 bin/jrastro-record touch ran
    assert_contains "$output" "libJRastro.so: the agent is missing"
    [[ ! -e ran ]]
}

@test "each command has a clean man page that lists its options" {
    require man
    for program in "$PREFIX"/bin/*; do
        MANWIDTH=200 man --warnings -l "$PREFIX/share/man/man1/${program##*/}.1" >page 2>warnings
        assert_equal "$(<warnings)" ""
        for option in $("$program" --help | grep -oE -e ' --[a-z-]+'); do
            assert_contains "$(<page)" "$option"
        done
    done
    run --separate-stderr man --warnings -l "$PREFIX/share/man/man7/libJRastro.7"
    assert_equal "$stderr" ""
    assert_contains "$output" "include="
}

# completions COMMAND WORD...
completions() {
    # shellcheck source=tools/package/completion.bash
    source "$PREFIX/share/bash-completion/completions/$1"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _jrastro "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes options and their choices" {
    assert_equal "$(completions jrastro-record --inc)" --include
    assert_equal "$(completions jrastro-stat --report dead)" deadlocks
    assert_equal "$(completions jrastro-stat --fail-if dead)" deadlocks
    assert_equal "$(completions jrastro-stat -r gc --diff a --fail-if duration_ns_d)" duration_ns_delta
    assert_equal "$(completions jrastro-explain --ta)" --tail
    assert_equal "$(completions jrastro-export --format = perf)" perfetto
    assert_equal "$(completions jrastro-record -e locks,ta)" locks,tasks
    assert_equal "$(completions jrastro-stat --activity a)" active
    assert_equal "$(completions jrastro2paje --arrows l)" long
    assert_equal "$(completions jrastro-record -- java --inc)" ""
}

@test "the Debian package installs, runs the main job, and is removed" {
    require dpkg-shlibdeps
    make -s -C "$SOURCE.moved" deb
    assert_contains "$(dpkg-deb --field "$SOURCE.moved"/jrastro_*.deb Depends)" libpopt0
    # A root of its own, whose database knows none of the machine's libraries.
    local dpkg=(env "PATH=$PATH:/usr/sbin:/sbin" dpkg --root="$PWD/root" --log=dpkg.log
        --force-not-root --force-depends)
    mkdir -p root/var/lib/dpkg
    "${dpkg[@]}" --install "$SOURCE.moved"/jrastro_*.deb
    run_main_job "$PWD/root/usr"
    "${dpkg[@]}" --purge jrastro
    [[ ! -e root/usr ]]
}

@test "make uninstall leaves no file" {
    [[ -f $PREFIX/lib/libJRastro.so ]]
    make -s -C "$SOURCE.moved" uninstall
    assert_equal "$(find "$PREFIX" ! -type d)" ""
}
