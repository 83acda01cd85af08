/*
 * Every record of the trace formats, declared once: X(number, KIND, name, fields, class).
 * docs/architecture.md shows how to add one.
 *
 * Numbers and the order of fields are part of the format. Kinds up to 60 fit a record's first
 * byte. Those from 0x40 on take a byte or two more, and are written in hexadecimal.
 *
 * A field is F(TYPE, name), with a type from event.h. Zero means none or unknown. A "resolved"
 * field is zero in a raw file, and the reader works it out. Any record may also carry text.
 * `inferred` says that a stack was not taken, but repeats an earlier one.
 *
 * The class is one of:
 *   DEFINITION(TABLE)  Has no time. It is in a JVM's names file or a merged file's catalogue, and
 *                      adds a row to that one of JR_TABLES, or to NONE.
 *   STREAM_ONLY()      Is in raw streams only. Reading turns it into calls or into events.
 *   EVENT(SHAPE)       Is in raw streams and merged slices. Timelines draw it by its jr_shape.
 *   RESOLVED(SHAPE)    Is an event that reading derives, so only merged slices hold it.
 */
#ifndef JR_FORMAT_EVENTS_H
#define JR_FORMAT_EVENTS_H

/* clang-format off */

/*
 * The tables that ids point into: T(KIND, name, limit). KIND is both the record that adds a row,
 * whose first field is the id, and the type of a field that holds such an id.
 */
#define JR_TABLES(T) \
    T(NAME, name, JR_MAX_NAMES) \
    T(METHOD, method, JR_MAX_METHODS) \
    T(THREAD, thread, JR_MAX_THREADS) \
    T(LOCK, lock, JR_MAX_LOCKS) \
    JR_PLAIN_TABLES(T)

/*
 * Tables whose rows are only ids and 32-bit numbers, and where equal rows are one row, across JVMs
 * too. Reading and merging need no code for them. A row may refer to earlier tables, and to
 * earlier rows of its own.
 */
#define JR_PLAIN_TABLES(T) \
    T(PROBE, probe, JR_MAX_PROBES) \
    T(FRAME, stack_frame, JR_MAX_FRAMES) \
    T(CONNECTION, connection, JR_MAX_CONNECTIONS)

#define JR_RECORDS(X, F) \
    /* Text. Names, methods, threads, locks and probes each count from 1, in the order defined. */ \
    X(1, NAME, name, F(NUMBER, id), DEFINITION(NAME)) \
    /* The class is in Java's form: java.util.Map$Entry, int[]. `overloaded` is resolved. */ \
    X(2, METHOD, method, F(NUMBER, id) F(NAME, class_name) F(NAME, name) F(NAME, descriptor) \
      F(FLAG, overloaded), DEFINITION(METHOD)) \
    /* Text: its name. Repeated on renaming. `jvm` to `calls`, and `gaps`, are resolved. */ \
    X(3, THREAD, thread_def, F(NUMBER, id) F(NUMBER, java_id) F(THREAD_KIND, kind) F(NUMBER, jvm) \
      F(NUMBER, start) F(NUMBER, end) F(NUMBER, calls) F(THREAD_ROLE, role) F(NUMBER, gaps), \
      DEFINITION(THREAD)) \
    /* `jvm`, `waits` and `wait_ns` are resolved. */ \
    X(4, LOCK, lock, F(NUMBER, id) F(NAME, class_name) F(LOCK_KIND, kind) F(NUMBER, jvm) \
      F(NUMBER, number) F(NUMBER, waits) F(NUMBER, wait_ns), DEFINITION(LOCK)) \
    X(5, PROBE, probe, F(NUMBER, id) F(NAME, provider) F(NAME, name), DEFINITION(PROBE)) \
    /* Repeated as more is known. `boot` tells hosts that share a monotonic clock. */ \
    X(6, JVM, jvm, F(NUMBER, pid) F(NAME, host) F(NAME, boot) F(NAME, main_class) \
      F(NAME, version) F(NAME, groups) F(NUMBER, min_duration), DEFINITION(NONE)) \
    /* Three clocks read together; raw only. */ \
    X(7, CLOCK, clock, F(NUMBER, ticks) F(NUMBER, monotonic) F(NUMBER, wall), DEFINITION(NONE)) \
    /* Text: the reason, or what the remark is about. `jvm` is resolved. */ \
    X(8, REMARK, remark, F(REMARK_KIND, kind) F(METHOD, method) F(NUMBER, count) F(NUMBER, jvm) \
      F(GROUP, group) F(EXTENT, extent), DEFINITION(NONE)) \
    /* Text: the record of an event learnt after its time, as from the VM's log; raw only. */ \
    X(9, LATE, late, F(THREAD, thread) F(NUMBER, monotonic), DEFINITION(NONE)) \
    /* Merged only, as are the next two. It follows its JVM; the clocks are read at `start`. */ \
    X(10, JVM_SPAN, jvm_span, F(NUMBER, uid) F(NUMBER, start) F(NUMBER, end) F(NUMBER, wall) \
      F(NUMBER, monotonic) F(ENDING, ending) F(NUMBER, flaws) F(NUMBER, partial_head_ns) \
      F(NUMBER, partial_tail_ns), DEFINITION(NONE)) \
    X(11, JVM_TOTALS, jvm_totals, F(NUMBER, lost_events) F(NUMBER, dropped_calls) \
      F(NUMBER, inferred_exits) F(NUMBER, repairs) F(NUMBER, unmatched_messages) \
      F(SIGNED, clock_shift) F(NUMBER, clock_uncertainty), DEFINITION(NONE)) \
    X(12, DEADLOCK, deadlock, F(NUMBER, cycle) F(THREAD, thread) F(LOCK, lock) F(THREAD, holder) \
      F(NUMBER, since), DEFINITION(NONE)) \
    /* Whose records follow. `sequence` counts the thread's switches from 0. `stream` is resolved. */ \
    X(13, SWITCH, switch_to, F(THREAD, thread) F(NUMBER, sequence) F(NUMBER, depth) \
      F(NUMBER, stream), STREAM_ONLY()) \
    /* Text: the methods, as varints, of the open calls from depth `first` on. */ \
    X(14, STACK, stack, F(NUMBER, first) F(NUMBER, depth), STREAM_ONLY()) \
    /* An entry that has a receiver or fits no short form. */ \
    X(15, ENTER, enter, F(METHOD, method) F(OBJECT, receiver), STREAM_ONLY()) \
    /* An exit that is no plain return or fits no short form. */ \
    X(16, EXIT, exit, F(NUMBER, how), STREAM_ONLY()) \
    /* The receiver of the innermost call, a constructor. */ \
    X(17, CONSTRUCTED, constructed, F(OBJECT, receiver), STREAM_ONLY()) \
    /* Ends the thread's span of that kind and first field; a PROBE_SPAN, from any thread. */ \
    X(18, END, end, F(NUMBER, kind) F(NUMBER, key) F(OUTCOME, outcome), STREAM_ONLY()) \
    /* A hand-over. `key` numbers the task's object. `repeats`: the running task's next period. */ \
    X(59, TASK_SUBMIT, task_submit, F(NUMBER, key) F(NUMBER, executor) F(NAME, executor_name) \
      F(NAME, task) F(FRAME, frame) F(NUMBER, delay_ns) F(FLAG, repeats) F(NUMBER, callback) \
      F(FLAG, is_fork), STREAM_ONLY()) \
    /* A hand-over to a new thread, whose whole life is the task. */ \
    X(0x68, TASK_SPAWN, task_spawn, F(JAVA_THREAD, child) F(NAME, executor_name) F(NAME, task) \
      F(FRAME, frame) F(NUMBER, callback), STREAM_ONLY()) \
    /* Both end the thread's tasks from `depth` inwards. */ \
    X(0x69, TASK_START, task_start, F(NUMBER, key) F(NUMBER, executor) F(NAME, executor_name) \
      F(NAME, task) F(NUMBER, depth) F(FLAG, by_worker) F(TASK_KIND, kind), STREAM_ONLY()) \
    X(0x6a, TASK_END, task_end, F(NUMBER, depth), STREAM_ONLY()) \
    X(0x6b, TASK_DROP, task_drop, F(NUMBER, key) F(NUMBER, executor) F(TASK_FATE, reason), \
      STREAM_ONLY()) \
    /* This thread, unless another is named, is a pool's: it is idle while it has no task. */ \
    X(0x6c, WORKER, worker, F(JAVA_THREAD, thread), STREAM_ONLY()) \
    /* The thread asks for work that another will release, by a hand-over or by running it. */ \
    X(0x70, TASK_CALLBACK, task_callback, F(NUMBER, key) F(NAME, task) F(FRAME, frame) \
      F(NAME, blocker), STREAM_ONLY()) \
    /* Forks that were counted and not listed, since the last such record. */ \
    X(0x71, TASK_SUM, task_sum, F(NAME, executor) F(NAME, task) F(NUMBER, count) \
      F(NUMBER, cancels), EVENT(NONE)) \
    /* `resumed` is resolved: the thread began before the trace, the window or a gap. */ \
    X(19, THREAD_START, thread_start, F(FLAG, resumed), EVENT(NONE)) \
    /* `open` is resolved: the thread outlived the trace. Its open calls end with it. */ \
    X(20, THREAD_END, thread_end, F(FLAG, open), EVENT(NONE)) \
    /* Thread.start. */ \
    X(21, SPAWN, spawn, F(JAVA_THREAD, child), EVENT(NONE)) \
    /* Contended entry to a monitor, and its success. */ \
    X(22, BLOCK, block, F(LOCK, lock) F(JAVA_THREAD, holder), EVENT(NONE)) \
    X(23, ACQUIRE, acquire, F(LOCK, lock), EVENT(NONE)) \
    /* `joined` is the thread awaited by Thread.join. */ \
    X(24, WAIT, wait, F(LOCK, lock) F(FLAG, timed) F(JAVA_THREAD, joined), EVENT(NONE)) \
    /* `lock` is for a lock's own queue; `blocker` is the class of any other park's blocker. */ \
    X(25, PARK, park, F(LOCK, lock) F(FLAG, timed) F(JAVA_THREAD, joined) F(JAVA_THREAD, holder) \
      F(NAME, blocker), EVENT(NONE)) \
    X(26, SLEEP, sleep, F(NUMBER, requested_ns), EVENT(NONE)) \
    /* Ends a wait, park or sleep. */ \
    X(27, WAKE, wake, F(WAKE_CAUSE, cause), EVENT(NONE)) \
    /* `lock` is zero for a monitor that no thread has waited for. */ \
    X(28, NOTIFY, notify, F(LOCK, lock) F(FLAG, all) F(FRAME, frame) F(FLAG, inferred), \
      EVENT(NONE)) \
    X(29, UNPARK, unpark, F(JAVA_THREAD, target) F(FRAME, frame) F(FLAG, inferred), EVENT(NONE)) \
    /* A fresh reading of who holds a lock, by any thread. */ \
    X(30, OWNER, owner, F(LOCK, lock) F(JAVA_THREAD, holder), EVENT(NONE)) \
    /* The thread's state, and its share of a lock wait. `continued`: the same wait. */ \
    X(31, STATE, state, F(THREAD_STATE, state) F(LOCK, lock) F(THREAD, holder) \
      F(METHOD, holder_method) F(FLAG, continued) F(FRAME, frame) F(FRAME, waker_frame) \
      F(NAME, blocker) F(FLAG, inferred) F(FLAG, waker_inferred), RESOLVED(NONE)) \
    /* An arrow from now until `duration` later. `probe` is a message's. */ \
    X(32, ARROW, arrow, F(ARROW_KIND, kind) F(DURATION, duration) F(THREAD, from) F(THREAD, to) \
      F(PROBE, probe), RESOLVED(ARROW)) \
    /* A virtual thread on a carrier. */ \
    X(33, MOUNT, mount, F(THREAD, carrier) F(DURATION, duration), EVENT(SPAN)) \
    X(34, GC, gc, F(NUMBER, key) F(DURATION, duration), EVENT(SPAN)) \
    X(35, HEAP, heap, F(NUMBER, used_bytes), EVENT(VARIABLE)) \
    /* An exception first seen in the innermost call; `method` is for traces without calls. */ \
    X(36, EXCEPTION, exception, F(NAME, class_name) F(METHOD, method), EVENT(INSTANT)) \
    X(37, CATCH, caught, F(NAME, class_name) F(METHOD, method), EVENT(INSTANT)) \
    /* A creation. With no object it is a sample, which stands for `objects` and `bytes`. */ \
    X(38, ALLOC, alloc, F(OBJECT, object) F(NAME, class_name) F(NUMBER, bytes) \
      F(NUMBER, objects) F(FRAME, frame), EVENT(INSTANT)) \
    /* The sampled bytes that have survived a collection, in all. An ALIVE follows for each part. */ \
    X(0xa0, CENSUS, census, F(NUMBER, bytes) F(FLAG, heap_exhausted), EVENT(NONE)) \
    X(0xa1, ALIVE, alive, F(NAME, class_name) F(FRAME, frame) F(NUMBER, bytes), EVENT(NONE)) \
    /* An object is known from here on. Resolved for one whose creation was seen. */ \
    X(39, OBJECT, object, F(OBJECT, object) F(NAME, class_name), EVENT(NONE)) \
    /* The class is resolved. */ \
    X(40, FREE, free, F(OBJECT, object) F(NAME, class_name), EVENT(INSTANT)) \
    X(41, CLASS_LOAD, class_load, F(NAME, class_name) F(DURATION, duration) F(NAME, loader), \
      EVENT(SPAN_OR_INSTANT)) \
    X(42, CLASS_INIT, class_init, F(NAME, class_name) F(DURATION, duration) F(OUTCOME, outcome), \
      EVENT(SPAN)) \
    X(43, CLASS_PHASE, class_phase, F(NAME, class_name) F(CLASS_PHASE, phase), EVENT(INSTANT)) \
    /* With no duration, only its end is known. */ \
    X(44, COMPILE, compile, F(METHOD, method) F(DURATION, duration) F(NAME, compiler) \
      F(NUMBER, tier) F(NUMBER, code_bytes), EVENT(SPAN_OR_INSTANT)) \
    /* `name` is a stub's. */ \
    X(45, CODE, code, F(CODE_CHANGE, change) F(METHOD, method) F(NAME, name) F(NUMBER, bytes), \
      EVENT(INSTANT)) \
    /* Text: the JVM's description. */ \
    X(46, EXHAUSTED, exhausted, F(NAME, resource), EVENT(INSTANT)) \
    /* A data dump request, and with it each thread as the JVM saw it. Text: its frames. */ \
    X(47, DUMP_REQUEST, dump_request, F(NUMBER, threads), EVENT(INSTANT)) \
    X(48, DUMPED_THREAD, dumped_thread, F(JAVA_THREAD, thread) F(THREAD_STATE, state) \
      F(LOCK, lock), EVENT(NONE)) \
    /* Text: the new value. */ \
    X(49, FIELD, field_access, F(NAME, field) F(FLAG, write) F(METHOD, method), EVENT(INSTANT)) \
    /* Application probes. Text: what fire(String) was given. */ \
    X(50, PROBE_FIRE, probe_fire, F(PROBE, probe) F(SIGNED, value) F(FLAG, has_value), \
      EVENT(INSTANT)) \
    X(51, PROBE_SPAN, probe_span, F(NUMBER, key) F(DURATION, duration) F(PROBE, probe) \
      F(THREAD, closer), EVENT(SPAN)) \
    X(52, PROBE_SET, probe_set, F(PROBE, probe) F(DOUBLE, value), EVENT(VARIABLE)) \
    X(53, SEND, send, F(PROBE, probe) F(SIGNED, id), EVENT(NONE)) \
    X(54, RECEIVE, receive, F(PROBE, probe) F(SIGNED, id), EVENT(NONE)) \
    /* The method lost its probes here. */ \
    X(55, THROTTLE, throttle, F(METHOD, method), EVENT(INSTANT)) \
    /* What the thread does from here on. `wait` is what its state stands for. */ \
    X(56, ACTIVITY, activity, F(ACTIVITY, activity) F(ACTIVITY, wait) F(NAME, target) \
      F(FRAME, frame), RESOLVED(NONE)) \
    /* A context switch. `ready_ns`: how long before it got its CPU the thread was woken. */ \
    X(0x50, CPU_SWITCH, cpu_switch, F(THREAD, thread) F(CPU_SWITCH, how) F(NUMBER, ready_ns), \
      STREAM_ONLY()) \
    /* The kernel's totals for a thread. `dropped`: its switches overflowed their buffer. */ \
    X(0x51, CPU_TIME, cpu_time, F(THREAD, thread) F(NUMBER, cpu_ns) F(NUMBER, ready_ns) \
      F(FLAG, dropped), STREAM_ONLY()) \
    /* The wait that the next WAKE ends was due to end so long ago. */ \
    X(0x52, OVERDUE, overdue, F(NUMBER, late_ns), STREAM_ONLY()) \
    /* A stack is its innermost frame. One that was cut starts from a frame with no method. */ \
    X(0x60, FRAME, stack_frame, F(NUMBER, id) F(FRAME, parent) F(METHOD, method) F(NUMBER, line) \
      F(FLAG, in_jdk), DEFINITION(FRAME)) \
    /* A running thread's stack, and the CPU time that it stands for. Raw, it names its `thread`. */ \
    X(58, SAMPLE, sample, F(FRAME, frame) F(NUMBER, cpu_ns) F(JAVA_THREAD, thread), EVENT(NONE)) \
    /* The stack of the present wait, of this thread unless another is named. The last counts. */ \
    X(0x61, WAIT_STACK, wait_stack, F(FRAME, frame) F(JAVA_THREAD, thread) F(FLAG, inferred), \
      STREAM_ONLY()) \
    X(0x62, HOLDER_STACK, holder_stack, F(LOCK, lock) F(JAVA_THREAD, holder) F(FRAME, frame), \
      STREAM_ONLY()) \
    /* Stacks of long waits or their wakers that were not taken: left out, or inferred. */ \
    X(0x63, SKIPPED_STACKS, skipped_stacks, F(NUMBER, count) F(NUMBER, inferred), EVENT(NONE)) \
    /* An operation on a socket, file or pipe. What follows `target` is resolved. */ \
    X(57, IO, io, F(IO_OPERATION, operation) F(DURATION, duration) F(IO_KIND, kind) \
      F(NAME, target) F(NUMBER, bytes) F(FRAME, frame) F(OUTCOME, outcome) F(FLAG, inferred), \
      EVENT(SPAN)) \
    /* Ends the thread's IO. A WAIT_STACK before it gives the frame. The last two are a poll's. */ \
    X(0x58, IO_END, io_end, F(IO_RESULT, result) F(NUMBER, bytes) F(POLL_END, ended_by) \
      F(NUMBER, channel), STREAM_ONLY()) \
    /* What SOCKET_READ and SOCKET_WRITE would repeat. Each of its two routes is in two halves. */ \
    X(0x5c, CONNECTION, connection, F(NUMBER, id) F(NAME, target) F(NUMBER, socket) \
      F(NUMBER, read_high) F(NUMBER, read_low) F(NUMBER, write_high) F(NUMBER, write_low), \
      DEFINITION(CONNECTION)) \
    /* Short forms: an open IO, and a whole read or write that began so many ticks ago. */ \
    X(0x5d, IO_BEGIN, io_begin, F(IO_OPERATION, operation) F(IO_KIND, kind) F(NAME, target), \
      STREAM_ONLY()) \
    X(0x5e, RECEIVED, received, F(CONNECTION, connection) F(NUMBER, ticks) F(NUMBER, offset) \
      F(NUMBER, bytes) F(NUMBER, waited_us), STREAM_ONLY()) \
    X(0x5f, SENT, sent, F(CONNECTION, connection) F(NUMBER, ticks) F(NUMBER, offset) \
      F(NUMBER, bytes), STREAM_ONLY()) \
    /* The thread wakes the selector that watches this channel. */ \
    X(0x59, WAKEUP, wakeup, F(NUMBER, channel), STREAM_ONLY()) \
    /* Quick operations that have no IO of their own. Raw, the JVM writes it and names the thread. */ \
    X(0x80, IO_SUM, io_sum, F(IO_OPERATION, operation) F(IO_KIND, kind) F(NAME, target) \
      F(NUMBER, count) F(NUMBER, bytes) F(NUMBER, total_ns) F(JAVA_THREAD, thread), EVENT(NONE)) \
    /* Where a write begins in one direction of a TCP connection, and what a read got of it. */ \
    X(0x5a, SOCKET_WRITE, socket_write, F(NUMBER, route) F(NUMBER, socket) F(NUMBER, offset) \
      F(FLAG, withdrawn), EVENT(NONE)) \
    X(0x5b, SOCKET_READ, socket_read, F(NUMBER, route) F(NUMBER, socket) F(NUMBER, offset) \
      F(NUMBER, bytes) F(NUMBER, waited_ns), EVENT(NONE)) \
    /* The thread works for a request that arrived `waited_ns` ago. Text: its literal target. */ \
    X(0x73, REQUEST_BEGIN, request_begin, F(NUMBER, key) F(NAME, route) F(NUMBER, waited_ns) \
      F(NUMBER, trace_high) F(NUMBER, trace_low) F(NUMBER, parent_span), STREAM_ONLY()) \
    /* The thread works for that request from here on, or for none. */ \
    X(0x74, REQUEST_TURN, request_turn, F(NUMBER, key), STREAM_ONLY()) \
    /* Any thread may end a request. `status` is HTTP's or gRPC's. */ \
    X(0x75, REQUEST_END, request_end, F(NUMBER, key) F(NUMBER, status) F(REQUEST_FATE, fate), \
      STREAM_ONLY()) \
    /* A thread has one query at a time. `transaction` is the one that stays open after it. */ \
    X(0x76, QUERY_BEGIN, query_begin, F(NAME, sql) F(FRAME, frame), STREAM_ONLY()) \
    X(0x77, QUERY_END, query_end, F(FLAG, failed) F(NUMBER, transaction), STREAM_ONLY()) \
    X(0x78, TRANSACTION_END, transaction_end, F(NUMBER, transaction), STREAM_ONLY()) \
    /* A task's run. `from`, `frame`, `method` and `parent` say where it was handed over. */ \
    X(0x6d, TASK, task, F(NAME, executor) F(DURATION, duration) F(NAME, task) F(THREAD, from) \
      F(NUMBER, queue_ns) F(FRAME, frame) F(METHOD, method) F(FLAG, inferred) F(NUMBER, id) \
      F(NUMBER, parent) F(TASK_KIND, kind) F(NUMBER, delay_ns), RESOLVED(SPAN)) \
    /* The TASK just before is a callback. `asker` asked for it so long before its release. */ \
    X(0x72, RELEASE, release, F(THREAD, asker) F(NUMBER, waited_ns) F(NAME, blocker) \
      F(FRAME, frame), RESOLVED(NONE)) \
    /* A hand-over whose task does not start. */ \
    X(0x6e, TASK_NOT_RUN, task_not_run, F(NAME, executor) F(TASK_FATE, reason) F(NAME, task) \
      F(FRAME, frame) F(METHOD, method) F(FLAG, inferred), RESOLVED(NONE)) \
    /* Some of the JVM's records are missing for so long. */ \
    X(0x90, GAP, gap, F(NUMBER, length_ns), RESOLVED(NONE)) \
    /* A request that arrived `age_ns` ago, and ends in `left_ns`. Text: its literal target. */ \
    X(0x91, REQUEST, request, F(NUMBER, id) F(NAME, route) F(NUMBER, age_ns) F(NUMBER, left_ns) \
      F(NUMBER, status) F(REQUEST_FATE, fate) F(THREAD, closer) F(NUMBER, trace_high) \
      F(NUMBER, trace_low) F(NUMBER, parent_span), RESOLVED(NONE)) \
    /* The request ends. This and the next are on the thread that has its REQUEST. */ \
    X(0x92, REQUEST_TOTALS, request_totals, F(NUMBER, id) F(NUMBER, queue_ns) F(NUMBER, cpu_ns) \
      F(NUMBER, queries), RESOLVED(NONE)) \
    /* Another request, with that trace id, made this one on the thread `caller`. */ \
    X(0x93, REQUEST_CALLER, request_caller, F(NUMBER, id) F(THREAD, caller) \
      F(NUMBER, caller_request) F(NUMBER, trace_high) F(NUMBER, trace_low), RESOLVED(NONE)) \
    /* The thread works for that request from here on, or for none. */ \
    X(0x94, WORK, work, F(NUMBER, request) F(NAME, route), RESOLVED(NONE)) \
    /* `transaction` is the one that stays open after the query. */ \
    X(0x95, QUERY, query, F(NAME, sql) F(DURATION, duration) F(NUMBER, request) F(NAME, route) \
      F(FRAME, frame) F(METHOD, method) F(FLAG, inferred) F(OUTCOME, outcome) \
      F(NUMBER, transaction), RESOLVED(SPAN)) \
    /* It has the request and the site of its first query. */ \
    X(0x96, TRANSACTION, transaction, F(NUMBER, id) F(DURATION, duration) F(NUMBER, request) \
      F(NAME, route) F(FRAME, frame) F(METHOD, method) F(FLAG, inferred), RESOLVED(SPAN)) \
    /* Text: an argument, field or result of the innermost call. */ \
    X(60, VALUE, value, F(NAME, name), EVENT(NONE)) \
    /* Raw only: the method whose calls a counter in the counts file counts. */ \
    X(0x41, COUNTER, counter, F(NUMBER, id) F(METHOD, method), DEFINITION(NONE)) \
    /* Merged only: what the releases that wrote this file skipped in their input. */ \
    X(0x40, UNKNOWN, unknown, F(NUMBER, records) F(NUMBER, fields) F(NUMBER, values), \
      DEFINITION(NONE)) \
    /* The thread's records are missing from here to its next SWITCH; the JVM's own, for so long. */ \
    X(0xb0, LOSS, loss, F(NUMBER, stream) F(DURATION, duration), EVENT(NONE)) \
    /* A safepoint, from its request; or a thread's stall. `frame` and `method` are resolved. */ \
    X(0xb1, PAUSE, pause, F(PAUSE_KIND, kind) F(DURATION, duration) F(NAME, cause) \
      F(NUMBER, reach_ns) F(JAVA_THREAD, last_thread) F(FRAME, frame) F(METHOD, method), \
      EVENT(NONE)) \
    /* Who used the process's CPUs in a period, which a window may cut to a shorter duration. */ \
    X(0xb2, CPU_USE, cpu_use, F(NUMBER, program_ns) F(DURATION, duration) F(NUMBER, compiler_ns) \
      F(NUMBER, collector_ns) F(NUMBER, vm_ns) F(NUMBER, native_ns) F(NUMBER, jrastro_ns) \
      F(NUMBER, others_ns) F(NUMBER, throttled_ns) F(NUMBER, period_ns), EVENT(NONE)) \
    /* An attach has put all its probes in. */ \
    X(0x48, ATTACHED, attached, F(NUMBER, took_ns), EVENT(INSTANT))

/* clang-format on */

#endif
