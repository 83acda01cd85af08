/*
 * Every record of the trace formats, declared once: X(number, KIND, name, fields).
 * Numbers and field order are part of the format. New kinds and trailing fields may be added.
 *
 * A field is F(TYPE, name); the types are in event.h. Zero means none or unknown. Fields marked
 * "settled" are zero in a raw file, and filled in when it is read. A record may also carry text.
 */
#ifndef JR_FORMAT_EVENTS_H
#define JR_FORMAT_EVENTS_H

/* clang-format off */

/* Definitions: in a JVM's names file, and in a merged file's catalogue. They have no time. */
#define JR_DEFINITIONS(X, F) \
    /* Text. Names, methods, threads, locks and probes each count from 1, in the order defined. */ \
    X(1, NAME, name, F(NUMBER, id)) \
    /* The class is in Java's form: java.util.Map$Entry, int[]. `overloaded` is settled. */ \
    X(2, METHOD, method, F(NUMBER, id) F(NAME, class_name) F(NAME, name) F(NAME, descriptor) \
      F(FLAG, overloaded)) \
    /* Text: its name. Repeated with the same id on renaming. jvm and what follows are settled. */ \
    X(3, THREAD, thread_def, F(NUMBER, id) F(NUMBER, java_id) F(THREAD_KIND, kind) F(NUMBER, jvm) \
      F(NUMBER, start) F(NUMBER, end) F(NUMBER, calls)) \
    /* jvm and what follows are settled. */ \
    X(4, LOCK, lock, F(NUMBER, id) F(NAME, class_name) F(LOCK_KIND, kind) F(NUMBER, jvm) \
      F(NUMBER, number) F(NUMBER, waits) F(NUMBER, wait_ns)) \
    X(5, PROBE, probe, F(NUMBER, id) F(NAME, provider) F(NAME, name)) \
    /* Repeated as more is known. `boot` tells hosts that share a monotonic clock. */ \
    X(6, JVM, jvm, F(NUMBER, pid) F(NAME, host) F(NAME, boot) F(NAME, main_class) \
      F(NAME, version) F(NAME, groups) F(NUMBER, min_duration)) \
    /* Three clocks read together; raw only. */ \
    X(7, CLOCK, clock, F(NUMBER, ticks) F(NUMBER, monotonic) F(NUMBER, wall)) \
    /* Text: the reason, or what the remark is about. `jvm` is settled. */ \
    X(8, REMARK, remark, F(REMARK_KIND, kind) F(METHOD, method) F(NUMBER, count) F(NUMBER, jvm)) \
    /* Text: the record of an event learnt after its time, as from the VM's log; raw only. */ \
    X(9, LATE, late, F(THREAD, thread) F(NUMBER, monotonic)) \
    /* The rest are merged only. This one follows its JVM; `wall` and `monotonic` are at `start`. */ \
    X(10, JVM_SPAN, jvm_span, F(NUMBER, uid) F(NUMBER, start) F(NUMBER, end) F(NUMBER, wall) \
      F(NUMBER, monotonic) F(NUMBER, ending) F(NUMBER, flaws)) \
    X(11, JVM_TALLY, jvm_tally, F(NUMBER, lost_events) F(NUMBER, dropped_calls) \
      F(NUMBER, inferred_exits) F(NUMBER, repairs) F(NUMBER, unmatched_messages) \
      F(SIGNED, clock_shift) F(NUMBER, clock_uncertainty)) \
    X(12, DEADLOCK, deadlock, F(NUMBER, cycle) F(THREAD, thread) F(LOCK, lock) F(THREAD, holder) \
      F(NUMBER, since))

/* Records that only raw streams hold. Reading turns them into calls, or into other events. */
#define JR_RAW_RECORDS(X, F) \
    /* Whose records follow. `sequence` counts the thread's switches from 0. */ \
    X(13, SWITCH, switch_to, F(THREAD, thread) F(NUMBER, sequence) F(NUMBER, depth)) \
    /* Text: the methods, as varints, of the open calls from depth `first` on. */ \
    X(14, STACK, stack, F(NUMBER, first) F(NUMBER, depth)) \
    /* An entry that has a receiver or fits no short form. */ \
    X(15, ENTER, enter, F(METHOD, method) F(OBJECT, receiver)) \
    /* An exit that is no plain return or fits no short form. */ \
    X(16, EXIT, exit, F(NUMBER, how)) \
    /* The receiver of the innermost call, a constructor. */ \
    X(17, CONSTRUCTED, constructed, F(OBJECT, receiver)) \
    /* Ends the thread's span of that kind and first field; a PROBE_SPAN, from any thread. */ \
    X(18, END, end, F(NUMBER, kind) F(NUMBER, key) F(NUMBER, outcome))

/* Events: in raw streams and merged slices alike. One with a DURATION is a span. */
#define JR_EVENTS(X, F) \
    /* `resumed` is settled: the thread began before the trace, the window or a gap. */ \
    X(19, THREAD_START, thread_start, F(FLAG, resumed)) \
    /* `open` is settled: the thread outlived the trace. Its open calls end with it. */ \
    X(20, THREAD_END, thread_end, F(FLAG, open)) \
    /* Thread.start. */ \
    X(21, SPAWN, spawn, F(JAVA_THREAD, child)) \
    /* Contended entry to a monitor, and its success. */ \
    X(22, BLOCK, block, F(LOCK, lock) F(JAVA_THREAD, holder)) \
    X(23, ACQUIRE, acquire, F(LOCK, lock)) \
    /* `joined` is the thread awaited by Thread.join. */ \
    X(24, WAIT, wait, F(LOCK, lock) F(FLAG, timed) F(JAVA_THREAD, joined)) \
    /* `lock` is for a lock's own queue; `blocker` is the class of any other park's blocker. */ \
    X(25, PARK, park, F(LOCK, lock) F(FLAG, timed) F(JAVA_THREAD, joined) F(JAVA_THREAD, holder) \
      F(NAME, blocker)) \
    X(26, SLEEP, sleep, F(NUMBER, requested_ns)) \
    /* Ends a wait, park or sleep. */ \
    X(27, WAKE, wake, F(WAKE_CAUSE, cause)) \
    /* `lock` is zero for a monitor that no thread has waited for. */ \
    X(28, NOTIFY, notify, F(LOCK, lock) F(FLAG, all)) \
    X(29, UNPARK, unpark, F(JAVA_THREAD, target)) \
    /* A fresh reading of who holds a lock, by any thread. */ \
    X(30, OWNER, owner, F(LOCK, lock) F(JAVA_THREAD, holder)) \
    /* Settled: the thread's state, and its share of a lock wait. `continued`: the same wait. */ \
    X(31, STATE, state, F(THREAD_STATE, state) F(LOCK, lock) F(THREAD, holder) \
      F(METHOD, holder_method) F(FLAG, continued)) \
    /* Settled: an arrow from now until `duration` later. `probe` is a message's. */ \
    X(32, ARROW, arrow, F(ARROW_KIND, kind) F(DURATION, duration) F(THREAD, from) F(THREAD, to) \
      F(PROBE, probe)) \
    /* A virtual thread on a carrier. */ \
    X(33, MOUNT, mount, F(THREAD, carrier) F(DURATION, duration)) \
    X(34, GC, gc, F(NUMBER, key) F(DURATION, duration)) \
    X(35, HEAP, heap, F(NUMBER, used_bytes)) \
    /* An exception first seen in the innermost call; `method` is for traces without calls. */ \
    X(36, EXCEPTION, exception, F(NAME, class_name) F(METHOD, method)) \
    X(37, CATCH, caught, F(NAME, class_name) F(METHOD, method)) \
    /* A creation. With no object it is a sample, which stands for `objects` and `bytes`. */ \
    X(38, ALLOC, alloc, F(OBJECT, object) F(NAME, class_name) F(NUMBER, bytes) F(NUMBER, objects)) \
    /* An object is known from here on. Settled for one whose creation was seen. */ \
    X(39, OBJECT, object, F(OBJECT, object) F(NAME, class_name)) \
    /* The class is settled. */ \
    X(40, FREE, free, F(OBJECT, object) F(NAME, class_name)) \
    X(41, CLASS_LOAD, class_load, F(NAME, class_name) F(DURATION, duration) F(NAME, loader)) \
    X(42, CLASS_INIT, class_init, F(NAME, class_name) F(DURATION, duration) F(OUTCOME, outcome)) \
    X(43, CLASS_PHASE, class_phase, F(NAME, class_name) F(CLASS_PHASE, phase)) \
    /* With no duration, only its end is known. */ \
    X(44, COMPILE, compile, F(METHOD, method) F(DURATION, duration) F(NAME, compiler) \
      F(NUMBER, tier) F(NUMBER, code_bytes)) \
    /* `name` is a stub's. */ \
    X(45, CODE, code, F(CODE_CHANGE, change) F(METHOD, method) F(NAME, name) F(NUMBER, bytes)) \
    /* Text: the JVM's description. */ \
    X(46, EXHAUSTED, exhausted, F(NAME, resource)) \
    /* A data dump request, and with it each thread as the JVM saw it. Text: its frames. */ \
    X(47, DUMP_REQUEST, dump_request, F(NUMBER, threads)) \
    X(48, DUMPED_THREAD, dumped_thread, F(JAVA_THREAD, thread) F(THREAD_STATE, state) \
      F(LOCK, lock)) \
    /* Text: the new value. */ \
    X(49, FIELD, field_access, F(NAME, field) F(FLAG, write) F(METHOD, method)) \
    /* Application probes. Text: what fire(String) was given. */ \
    X(50, PROBE_FIRE, probe_fire, F(PROBE, probe) F(SIGNED, value) F(FLAG, has_value)) \
    X(51, PROBE_SPAN, probe_span, F(NUMBER, key) F(DURATION, duration) F(PROBE, probe)) \
    X(52, PROBE_SET, probe_set, F(PROBE, probe) F(DOUBLE, value)) \
    X(53, SEND, send, F(PROBE, probe) F(SIGNED, id)) \
    X(54, RECEIVE, receive, F(PROBE, probe) F(SIGNED, id)) \
    /* The method lost its probes here. */ \
    X(55, THROTTLE, throttle, F(METHOD, method))

#define JR_RECORDS(X, F) JR_DEFINITIONS(X, F) JR_RAW_RECORDS(X, F) JR_EVENTS(X, F)

/* clang-format on */

#endif
