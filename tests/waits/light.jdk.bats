# Under light, only the wake-ups that can wake a thread are written.
# bats file_tags=timing
load ../helpers

storm() {
    "$JAVA" "-agentpath:$AGENT=out=raw,light" -cp "$WORKLOAD_CLASSES" Storms "$@" >out
}

@test "notifications with no waiter and repeated unparks are left out" {
    only_on_ends
    storm notifications 100000
    assert_between "$(events_in raw notify | wc -l)" 0 10
    rm -r raw
    storm unparks 100000
    assert_between "$(events_in raw unpark | wc -l)" 1 10
}

# wakes_without_arrow KIND: the storm's waits of that kind, less those that another thread ended.
wakes_without_arrow() {
    echo $(($(events_in raw "$1" | grep -c $'\tstorm-') - $(arrows_in raw | grep -c "^$2:storm-.>storm-")))
}

@test "every hand-off that wakes a thread still has its arrow" {
    only_on_ends
    storm turns 2000
    assert_between "$(events_in raw wait | wc -l)" 2000 8000
    assert_equal "$(wakes_without_arrow wait Notify)" 0
    rm -r raw
    storm permits 2000
    assert_between "$(events_in raw park | wc -l)" 500 8000
    # A park may also return for no reason, or by a permit from before the thread's last wake-up.
    assert_between "$(wakes_without_arrow park Unpark)" 0 40
}
