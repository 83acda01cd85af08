/* The values of enumerated fields. Their numbers are part of the format. */
#ifndef JR_FORMAT_VALUES_H
#define JR_FORMAT_VALUES_H

/* How a call ends. */
enum jr_exit {
    JR_EXIT_RETURN,
    JR_EXIT_THROW,
    /* Its probe was lost, and an outer one showed that an exception had left it. */
    JR_EXIT_INFERRED,
    /* Still open when its thread, the trace or the window ended. */
    JR_EXIT_OPEN,
};

enum jr_thread_kind {
    JR_THREAD_PLATFORM,
    JR_THREAD_VIRTUAL,
    /* No thread of the program: it carries a JVM's own events, such as collections. */
    JR_THREAD_SYSTEM,
};

enum jr_thread_role {
    /* The trace does not say, as none from before release 1.2 does. See jr_thread_role. */
    JR_THREAD_ROLE_UNSTATED,
    JR_THREAD_ROLE_PROGRAM,
    /* The JVM or the JDK started it, to wait for work such as finalizers or signals. */
    JR_THREAD_ROLE_SERVICE,
    /* It waits for deadlines on behalf of other threads, as a java.util.Timer's does. */
    JR_THREAD_ROLE_TIMER,
};

/* Bits that say which of a thread's records are missing. */
enum jr_thread_gap {
    JR_THREAD_BEGINS_LATE = 1,
    JR_THREAD_ENDS_EARLY = 2,
    JR_THREAD_HAS_GAPS = 4,
};

enum jr_thread_state {
    JR_RUNNING,
    JR_BLOCKED,
    JR_WAITING,
    JR_PARKED,
    JR_SLEEPING,
};
enum {
    JR_THREAD_STATES = JR_SLEEPING + 1
};

/* docs/time.md says what each stands for. */
enum jr_activity {
    /* Running, where the trace cannot say more. */
    JR_ACTIVITY_RUNNING,
    JR_ACTIVITY_CPU,
    JR_ACTIVITY_READY,
    JR_ACTIVITY_GC,
    JR_ACTIVITY_SOCKET,
    JR_ACTIVITY_FILE,
    JR_ACTIVITY_LOCK,
    JR_ACTIVITY_WAIT,
    JR_ACTIVITY_SLEEP,
    JR_ACTIVITY_IDLE,
    JR_ACTIVITY_OTHER,
    JR_ACTIVITY_SAFEPOINT,
};
enum {
    JR_ACTIVITIES = JR_ACTIVITY_SAFEPOINT + 1
};

enum jr_pause_kind {
    /* For anything but a collection. */
    JR_PAUSE_SAFEPOINT,
    JR_PAUSE_YOUNG,
    JR_PAUSE_MIXED,
    JR_PAUSE_FULL,
    /* Of a collection that mostly runs beside the program. */
    JR_PAUSE_CYCLE,
    /* One thread waits for memory, with no safepoint. */
    JR_PAUSE_STALL,
};

/* Whose a process's CPU time is. */
enum jr_cpu_part {
    JR_PART_PROGRAM,
    JR_PART_COMPILER,
    JR_PART_COLLECTOR,
    JR_PART_VM,
    JR_PART_NATIVE,
    JR_PART_JRASTRO,
};
enum {
    JR_CPU_PARTS = JR_PART_JRASTRO + 1
};

enum jr_cpu_switch {
    JR_SWITCH_IN,
    JR_SWITCH_BLOCKED,
    JR_SWITCH_PREEMPTED,
};

enum jr_lock_kind {
    JR_LOCK_MONITOR,
    JR_LOCK_JUC,
    /* A java.util.concurrent lock with no single owner, such as the read side. */
    JR_LOCK_JUC_SHARED,
    /* The initialisation of the class that it is named after. */
    JR_LOCK_CLASS_INIT,
};

enum jr_wake_cause {
    /* Notified, unparked, or for no known reason. */
    JR_WAKE_OTHER,
    JR_WAKE_TIMEOUT,
    JR_WAKE_INTERRUPT,
};

enum jr_arrow_kind {
    JR_ARROW_START,
    JR_ARROW_JOIN,
    JR_ARROW_HAND_OFF,
    JR_ARROW_NOTIFY,
    JR_ARROW_UNPARK,
    JR_ARROW_MESSAGE,
    /* From inside a write's IO to inside that of the read that got its first byte. */
    JR_ARROW_SOCKET,
    /* From a hand-over to the start of its TASK, on another thread. */
    JR_ARROW_TASK,
};
enum {
    JR_ARROW_KINDS = JR_ARROW_TASK + 1
};

enum jr_outcome {
    JR_OUTCOME_NONE,
    JR_OUTCOME_OK,
    JR_OUTCOME_ERROR,
};

/* A pipe or a terminal is a file. */
enum jr_io_kind {
    JR_IO_SOCKET,
    JR_IO_FILE,
};

enum jr_io_operation {
    JR_IO_READ,
    JR_IO_WRITE,
    JR_IO_SYNC,
    JR_IO_CONNECT,
    JR_IO_ACCEPT,
    /* A selector's wait, which has no target. */
    JR_IO_POLL,
    JR_IO_RESOLVE,
};

/* How a raw IO ends. */
enum jr_io_result {
    JR_IO_DONE,
    JR_IO_FAILED,
    /* It did nothing, and so is no operation. */
    JR_IO_WOULD_BLOCK,
    /* It only waited, or began to connect. The thread's next IO may be the rest of it. */
    JR_IO_UNFINISHED,
};

/* What ended a selector's wait. */
enum jr_poll_end {
    JR_POLL_UNKNOWN,
    JR_POLL_SOCKET,
    JR_POLL_WAKEUP,
    JR_POLL_TIMEOUT,
};

/* How a request ended. */
enum jr_request_fate {
    JR_REQUEST_ANSWERED,
    /* The answer was an error of the server's. */
    JR_REQUEST_FAILED,
    /* Its client or its connection went away first. */
    JR_REQUEST_CANCELLED,
    /* Resolved: it had no answer when the trace ended. */
    JR_REQUEST_UNANSWERED,
};

/* Why a task did not run. */
enum jr_task_fate {
    /* It was still waiting at the end, for all that is known. */
    JR_TASK_PENDING,
    JR_TASK_REJECTED,
    /* Or removed, or discarded. */
    JR_TASK_CANCELLED,
    /* Raw only: it proved to be no hand-over, as when no thread was there to take it. */
    JR_TASK_WITHDRAWN,
};

enum jr_task_kind {
    JR_TASK_PLAIN,
    /* It runs at once, on the thread that released it. */
    JR_TASK_CALLBACK,
    /* The handling of a channel that is ready. Nobody handed it over. */
    JR_TASK_CHANNEL,
    /* It drains a queue for many. */
    JR_TASK_SHARED,
    /* A stretch of small tasks, which a TASK_SUM counts. */
    JR_TASK_SUMMED,
};

enum jr_class_phase {
    JR_PHASE_PREPARED,
    JR_PHASE_UNLOADED,
    JR_PHASE_REQUIRED,
    JR_PHASE_RECURSIVE,
    JR_PHASE_WAITING,
    JR_PHASE_ERRONEOUS,
    JR_PHASE_SUPER_FAILED,
};

enum jr_code_change {
    JR_CODE_UNLOADED,
    JR_CODE_DEOPTIMISED,
    JR_CODE_STUB,
    JR_CODE_BOUND,
};

/* The groups of events. Users choose from them with `events=`, but for the first and last two. */
enum jr_group_id {
    /* What every recording has. */
    JR_GROUP_ALWAYS,
    JR_GROUP_METHODS,
    JR_GROUP_THREADS,
    JR_GROUP_LOCKS,
    JR_GROUP_EXCEPTIONS,
    JR_GROUP_GC,
    JR_GROUP_PROBES,
    JR_GROUP_CPU,
    JR_GROUP_STACKS,
    JR_GROUP_IO,
    JR_GROUP_TASKS,
    JR_GROUP_CLASSES,
    JR_GROUP_JIT,
    JR_GROUP_ALLOC,
    JR_GROUP_OBJECTS,
    JR_GROUP_REQUESTS,
    /* The options of these names turn them on. */
    JR_GROUP_VALUES,
    JR_GROUP_WATCH,
};

/* How much of a group a JVM could not give. */
enum jr_extent {
    /* Releases before 1.2 gave only a sentence. */
    JR_EXTENT_UNSTATED,
    JR_EXTENT_WHOLE,
    /* Some events are missing, so counts and times may be too low. */
    JR_EXTENT_PART,
    /* Counts and times are whole, but some events say less than they might. */
    JR_EXTENT_DETAIL,
};

enum jr_remark_kind {
    /* A selected method has no probes; the text says why. */
    JR_REMARK_SKIPPED,
    /* This JVM could not give the `extent` of a `group`. The text says what, and why. */
    JR_REMARK_UNAVAILABLE,
    /* The text is a glob that matched nothing. */
    JR_REMARK_UNMATCHED,
    /* A method was throttled: its later calls were not recorded. */
    JR_REMARK_THROTTLED,
    /* `count` lines of the VM's log, or events of a 2006 file, were not understood. */
    JR_REMARK_IGNORED,
    /* Resolved: `count` changes of a lock's holder had too many waiters to blame them on it. */
    JR_REMARK_UNBLAMED,
    /* An attach spent the first `count` nanoseconds of the trace on putting its probes in. */
    JR_REMARK_ATTACH,
    /* The probes of a call were critical calls, with no JNI transition. */
    JR_REMARK_CRITICAL_PROBES,
    /* Resolved: `count` calls of a throttled method were counted, but not timed. */
    JR_REMARK_COUNTED,
    /* Resolved: `count` nanoseconds of CPU time are known from context switches. */
    JR_REMARK_CPU_SWITCHES,
    /* Resolved: `count` nanoseconds of it are known from CPU clocks, and were placed by inference.
     */
    JR_REMARK_CPU_CLOCK,
    /* Resolved: `count` times, a thread's context switches overflowed their buffer. */
    JR_REMARK_SWITCH_OVERFLOWS,
    /* The text says why some or all threads have no context switches. */
    JR_REMARK_SWITCHES_REFUSED,
    /* One probe takes `count` picoseconds. A call has two, and a leaf one. */
    JR_REMARK_PROBE_COST,
    /* The JVM used TCP. Resolved: `count` of its writes have no Socket arrow. */
    JR_REMARK_SOCKETS,
    /* Resolved: `count` hand-overs have no stack of their own. */
    JR_REMARK_TASK_STACKS,
    /* The JVM could run on `count` CPUs. */
    JR_REMARK_CPUS,
    /* `count` things passed the trigger too soon after a snapshot; or so many snapshots failed. */
    JR_REMARK_SKIPPED_TRIGGERS,
    JR_REMARK_FAILED_SNAPSHOTS,
    /* Its statements keep their literals. */
    JR_REMARK_LITERALS,
};

/* What a report lacks of a throttled method's calls. No record holds this. */
enum jr_partial {
    JR_PARTIAL_NO,
    JR_PARTIAL_YES,
    JR_PARTIAL_TIMING,
};

/* How a JVM's recording ended. */
enum jr_ending {
    /* What a raw directory says until its end is written: the JVM was killed. */
    JR_ENDING_KILLED,
    JR_ENDING_EXITED,
    /* The recording was stopped, and the JVM ran on. */
    JR_ENDING_STOPPED,
    JR_ENDING_MAX_SIZE,
    JR_ENDING_WRITE_FAILED,
    /* Resolved: the JVM was still recording when its files were read. */
    JR_ENDING_RUNNING,
    /* This is a copy, in which every stream ends at one moment, and the JVM went on recording. */
    JR_ENDING_SNAPSHOT,
};

/* Bits that say why a JVM's trace has holes. */
enum jr_flaw {
    JR_FLAW_WRAPPED = 1,
    JR_FLAW_DAMAGED = 2,
    /* A filter left the whole JVM out of this file. */
    JR_FLAW_LEFT_OUT = 4,
};

/* Stands for a value that a later release added. No enumeration may reach it. */
enum {
    JR_UNKNOWN_VALUE = 255
};

/*
 * The types of enumerated fields: E(TYPE, rule, the word for each value...). The rule is for a
 * value that has no word here: KEEP the record with JR_UNKNOWN_VALUE in its place, or SKIP it.
 */
/* clang-format off */
#define JR_ENUMERATIONS(E) \
    E(THREAD_KIND, KEEP, "platform", "virtual", "system") \
    E(THREAD_ROLE, KEEP, "unstated", "program", "service", "timer") \
    E(THREAD_STATE, SKIP, "Running", "Blocked", "Waiting", "Parked", "Sleeping") \
    E(LOCK_KIND, KEEP, "monitor", "juc", "juc", "class-init") \
    E(WAKE_CAUSE, KEEP, "other", "timeout", "interrupt") \
    E(ARROW_KIND, SKIP, "Thread start", "Thread join", "Monitor hand-off", "Notify", "Unpark", \
      "Message", "Socket", "Task") \
    E(TASK_FATE, KEEP, "pending", "rejected", "cancelled", "withdrawn") \
    E(TASK_KIND, KEEP, "plain", "callback", "channel", "shared", "summed") \
    E(PARTIAL, KEEP, "no", "yes", "timing") \
    E(OUTCOME, KEEP, "none", "ok", "error") \
    E(IO_KIND, SKIP, "socket", "file") \
    E(IO_OPERATION, SKIP, "read", "write", "sync", "connect", "accept", "poll", "resolve") \
    E(IO_RESULT, KEEP, "done", "failed", "would-block", "unfinished") \
    E(POLL_END, KEEP, "unknown", "socket", "wakeup", "timeout") \
    E(REQUEST_FATE, KEEP, "answered", "failed", "cancelled", "unanswered") \
    E(CLASS_PHASE, KEEP, "prepared", "unloaded", "required", "recursive", "waiting", "erroneous", \
      "superclass-failed") \
    E(CODE_CHANGE, KEEP, "unloaded", "deoptimised", "stub", "bound") \
    E(REMARK_KIND, SKIP, "skipped", "unavailable", "unmatched", "throttled", "ignored", \
      "unblamed", "attach", "critical probes", "counted", "cpu switches", "cpu clock", \
      "switch overflows", "switches refused", "probe-cost", "sockets", "task stacks", \
      "cpus", "skipped triggers", "failed snapshots", "literals") \
    E(GROUP, KEEP, "always", "methods", "threads", "locks", "exceptions", "gc", "probes", "cpu", \
      "stacks", "io", "tasks", "classes", "jit", "alloc", "objects", "requests", "values", "watch") \
    E(EXTENT, KEEP, "unstated", "whole", "part", "detail") \
    E(ACTIVITY, SKIP, "running", "cpu", "ready", "gc", "socket", "file", "lock", "wait", "sleep", \
      "idle", "other", "safepoint") \
    E(PAUSE_KIND, SKIP, "safepoint", "young", "mixed", "full", "cycle", "stall") \
    E(CPU_PART, KEEP, "program", "compiler", "collector", "vm", "native", "jrastro") \
    E(CPU_SWITCH, SKIP, "in", "blocked", "preempted") \
    E(ENDING, KEEP, "killed", "exited", "stopped", "max-size", "write-failed", "running", \
      "snapshot")
/* clang-format on */

#endif
