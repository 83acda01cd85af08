# Random runs and windows, which are the same each time.

# improvise SEED THREADS STEPS: makes run.d and run.rst, and sets END to their length.
improvise() {
    rm -rf run.d
    scene --random "$@" run.d
    jrastro-merge -o run.rst run.d
    END=$(summary_value run.rst duration_ns)
    RANDOM=$1
}

# Sets WINDOW to the options for up to a tenth of the run.
pick_window() {
    local from=$((END * (RANDOM % 900) / 1000))
    # shellcheck disable=SC2034 # the tests read it
    WINDOW=(--from "${from}ns" --to "$((from + END * (10 + RANDOM % 90) / 1000))ns")
}
