# steps_in TRACE: how often Subject made its one call.
steps_in() {
    report_cell "$1" methods calls method=Subject.step
}
