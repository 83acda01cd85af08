# Libraries that have executors of their own, from the start and by attach.
# shellcheck disable=SC2016 # names of nested classes

# bats file_tags=timing
load ../helpers
load ../attach/attach
load tasks

jars() {
    printf '/usr/share/java/%s.jar:' "$@"
}

OLD_NETTY=$(jars netty-{common,buffer,transport,resolver} netty-transport-native-{epoll,unix-common} jctools-core)
LATER_NETTY=$(printf '%s:' "$NETTY_41_JARS"/netty-{common,buffer,transport,resolver}-*.jar)
NEW_NETTY=$(printf '%s:' "$NETTY_JARS"/netty-{common,buffer,transport,resolver}-*.jar)
JETTY=$(jars jetty9-util)
PROGRAMS=$BUILD/tests/tasks/frameworks

setup_file() {
    require /usr/share/java/netty-common.jar /usr/share/java/jetty9-util.jar "$NETTY_JARS" \
        "$NETTY_41_JARS"
    mkdir -p "$PROGRAMS"
    compile_sources 8 "$BATS_TEST_DIRNAME/frameworks" "$PROGRAMS" "$OLD_NETTY$JETTY$CLASSES"
}

# record_round JARS CLASS ARGUMENT...: one round, recorded from the JVM's start.
record_round() {
    echo round | traced light -Xcheck:jni -cp "$1$PROGRAMS:$CLASSES" "${@:2}" >out 2>err
    refute_contains "$(cat out err)" JNI
    report_tasks raw
}

# attach_round JARS CLASS ARGUMENT...: the second round, into run.rst.
attach_round() {
    start_jvm -cp "$1$PROGRAMS:$CLASSES" "${@:2}"
    tell before
    begin run --light
    tell during
    finish
    tell after
    end_jvm
    refute_contains "$(<run.log)" 'keeps its probes'
    report_tasks run.rst
}

# runs_of TASK EXECUTOR: with the first one after an attach, if the worker took that in old code.
runs_of() {
    local count unknown
    read -r count unknown < <(sums count,unknown "task=$1" "executor=$2")
    echo $((count + (unknown > 0)))
}

# assert_netty TRACE CHANNEL
assert_netty() {
    assert_equal "$(sums "$OUTCOMES" executor=loop task=NettyTasks.plain \
        "site=NettyTasks.round:$(line_of NettyTasks ::plain)")" '3 0 0 0'
    assert_equal "$(sums "$OUTCOMES" executor=loop task=NettyTasks.delayed)" '3 0 0 0'
    assert_equal "$(sums "$OUTCOMES" executor=loop task=NettyTasks.timedOut)" '0 0 3 0'
    assert_equal "$(sums "$OUTCOMES" executor=loop 'task=Fates$Period')" '10 0 0 0'
    assert_equal "$(runs_of NettyTasks.taken other)" 3
    assert_between "$(task_field "$1" delay_ns NettyTasks.delayed | sort -n | sed -n 1p)" 100000000 200000000
    assert_equal "$(events_in "$1" release asker=asker-1 | wc -l)" 3
    assert_equal "$(task_field "$1" from 'NettyTasks$Listener' | xargs)" 'loop-1 loop-1 loop-1'
    # The loop sleeps while it handles its channel, and is idle otherwise.
    assert_between "$(sums run_ns executor=loop "task=io.netty.channel.$2")" 150000000 60000000000
    assert_between "$(report_cell "$1" time time_ns thread=loop-1 activity=sleep)" 75000000 60000000000
    assert_between "$(report_cell "$1" time time_ns thread=loop-1 activity=idle)" 400000000 60000000000
    assert_equal "$(sums not_started)" 0
    refute_contains "$(<warnings)" 'outside the trace'
}

@test "Netty 4.1 on NIO" {
    record_round "$OLD_NETTY" NettyTasks nio
    assert_netty raw socket.nio.NioSocketChannel
}

@test "a later Netty 4.1 on epoll, by attach" {
    attach_round "$LATER_NETTY" NettyTasks epoll
    assert_netty run.rst epoll.EpollSocketChannel
}

@test "Netty 4.2 on epoll" {
    record_round "$NEW_NETTY" NettyTasks epoll
    assert_netty raw epoll.EpollSocketChannel
}

@test "Netty 4.2 on NIO, by attach" {
    attach_round "$NEW_NETTY" NettyTasks nio
    assert_netty run.rst socket.nio.NioSocketChannel
}

@test "Jetty's queue and its reserved thread" {
    record_round "$JETTY" JettyTasks
    assert_equal "$(sums "$OUTCOMES" executor=jetty task=JettyTasks.queued)" '3 0 0 0'
    assert_equal "$(sums "$OUTCOMES" executor=jetty task=JettyTasks.reserved)" '3 0 0 0'
    assert_equal "$(sums not_started)" 0
}

@test "Jetty, by attach" {
    attach_round "$JETTY" JettyTasks
    assert_equal "$(sums "$OUTCOMES" executor=jetty task=JettyTasks.queued)" '3 0 0 0'
    assert_equal "$(runs_of JettyTasks.reserved jetty)" 3
    assert_equal "$(sums not_started)" 0
}

@test "a library of another shape is left alone, and listed" {
    cat >QueuedThreadPool.java <<'END'
package shaded.jetty.util.thread;
public class QueuedThreadPool {
    public void execute(Runnable task) { task.run(); }
    public static void main(String[] args) { new QueuedThreadPool().execute(System.out::println); }
}
END
    javac -d . QueuedThreadPool.java
    traced light -cp . shaded.jetty.util.thread.QueuedThreadPool 2>err
    assert_contains "$(summary_value raw unavailable)" 'tasks of Jetty'
    assert_contains "$(<err)" QueuedThreadPool.runJob
    assert_equal "$(events_in raw task_not_run | wc -l)" 0
}
