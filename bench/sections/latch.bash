# jrastro-explain --tail on many waiters of one latch, each of which wakes the next.
# shellcheck disable=SC2154 # measure.bash sets the results

section_latch() {
    local waiters
    waiters=$(scaled 30000)
    measure java "$(agent light,include=Latch::await)" -cp "$CLASSES" Latch "$waiters"
    keep_raw run.d
    measure jrastro-merge -o run.rst run.d
    best jrastro-explain --call Latch::await --tail run.rst
    target "$waiters waiters of one latch, jrastro-explain --tail" "$wall" s '< 5'
    target "  memory" "$memory" MB '< 200'
}
