# The HTML export: its cost, its size, and how quickly Chromium draws it.
# shellcheck disable=SC2154 # measure.bash sets the results

# measure_page NAME, on the last recording.
measure_page() {
    local stat_wall first_ms timeline_ms zoom_ms
    keep_raw run.d
    measure jrastro-merge -o run.rst run.d
    best jrastro-stat run.rst
    stat_wall=$wall
    best jrastro-export --format html -o run.html run.rst
    target "$1, the page / jrastro-stat" "$wall / $stat_wall" x '<= 3'
    target "$1, memory for the page" "$memory" MB '< 200'
    target "$1, size of the page" "$(stat -c %s run.html) / 1e6" MB '< 10'
    into=drawn measure node "$ROOT/bench/page.mjs" run.html
    read -r first_ms timeline_ms zoom_ms <drawn
    target "$1, the overview is drawn in" "$first_ms" ms '<= 2000'
    target "$1, the timeline is drawn in" "$timeline_ms" ms '<= 2000'
    target "$1, 95% of the frames of a zoom take at most" "$zoom_ms" ms '<= 34'
}

section_page() {
    workload Rhino
    measure java "$(agent)" "${program[@]}"
    measure_page Rhino
    measure java "$(agent include=Calls::tiny)" -cp "$CLASSES" Calls 5000 "$(scaled 7000)"
    measure_page "5000 threads"
}
