package java.lang;

import java.lang.invoke.JRastroDowncalls;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;
import jdk.internal.vm.annotation.Stable;

/**
 * What rewritten methods call. The agent embeds this class and defines it in java.lang, where
 * every class loader and module sees it. It must stay one class file, with no nested class, and
 * call no Java code outside itself, which may have probes. On an older JDK, the agent first changes
 * the names of the internals that it uses.
 */
public final class JRastroProbe
{
    /** What a critical call returns when the work needs JNI, or may block. */
    private static final int RETRY = Integer.MIN_VALUE;

    /** These mirror throttling.c in the agent. */
    private static final int PAGE_BITS = 9;
    private static final int SLOT_BITS = 12;

    /** These mirror sums.c. */
    private static final int FORK_SLOT_COUNT = 1024;
    private static final int FORK_SLOT_SIZE = 64;
    private static final int SLOT_CLASS = 8;
    private static final int SLOT_FORKS = 16;
    private static final int SLOT_DEPTH = 24;
    private static final int SLOT_RUNS = 32;
    private static final int DEEPEST_KNOWN_LEVEL = 62;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long THREAD_ID = threadIdOffset();
    private static final long SLOTS = counterSlots();
    private static final long FORK_SLOTS = forkSlots();
    private static final long CLASS_MASK = hasCompactHeaders() ? 0xfffffc00L : 0xffffffffL;
    private static final long VM_THREAD = vmThreadOffset();
    /** Zero unless the probes are critical natives. */
    private static final long PENDING_EXCEPTION = pendingExceptionOffset();

    /**
     * By method: zero until it is throttled, and then the number of its counter, if it has one.
     * The JIT takes an element that is not zero for a constant, and so drops the probes behind it.
     */
    @Stable private static char[] gates;

    /**
     * Where an object's header tells its class, with no reference that would keep that alive. It is
     * not final, since C2 leaves a read at that constant offset to a slow native call.
     */
    private static long classOffset = hasCompactHeaders() ? 4 : 8;

    /** How many new objects a full stack has kept from the agent. The next one tells it. */
    private static int overflows;

    private JRastroProbe()
    {
    }

    /** Starts a call, and returns the depth that its other probes pass back. */
    @Hidden @DontInline public static int enter(int method)
    {
        int depth = JRastroDowncalls.tryEnter(method);
        if (PENDING_EXCEPTION != 0) {
            try {
                throwIfPending();
            } catch (StackOverflowError full) {
                // The call may be in the trace by now, so it has to go ahead.
            }
        }
        return depth != RETRY ? depth : enterSlowly(method);
    }

    @Hidden @DontInline public static void exit(int depth)
    {
        int answer = JRastroDowncalls.tryExit(depth);
        if (PENDING_EXCEPTION != 0) {
            throwIfPending();
        }
        if (answer == RETRY) {
            exitSlowly(depth);
        }
    }

    /** A whole call of a trivial leaf. */
    @Hidden @DontInline public static void leaf(int method)
    {
        int answer = JRastroDowncalls.tryLeaf(method);
        if (PENDING_EXCEPTION != 0) {
            try {
                throwIfPending();
            } catch (StackOverflowError full) {
                // The call may be in the trace by now, so it has to go ahead.
            }
        }
        if (answer == RETRY) {
            leafSlowly(method);
        }
    }

    /**
     * A Thread.stop that arrives as a critical native returns is made pending, but not thrown. The
     * JVM would meet it at some later safepoint, and skip a handler or crash.
     */
    @Hidden @ForceInline private static void throwIfPending()
    {
        long thread = UNSAFE.getLong(Thread.currentCarrierThread(), VM_THREAD);
        if (thread != 0 && UNSAFE.getLong(null, thread + PENDING_EXCEPTION) != 0) {
            throwPending();
        }
    }

    /** It does nothing: any other native throws what is pending as it returns. */
    private static native void throwPending();

    private static native long vmThreadOffset();

    private static native long pendingExceptionOffset();

    /** Where there are no downcalls, enter, exit and leaf call these instead. */
    private static native int tryEnter(int method);

    private static native int tryExit(int depth);

    private static native int tryLeaf(int method);

    private static native int enterSlowly(int method);

    private static native void exitSlowly(int depth);

    private static native void leafSlowly(int method);

    public static native int enterOn(Object receiver, int method);

    /** The throwable leaves the call. */
    public static native void thrown(Throwable throwable, int depth);

    public static native void leafThrown(Throwable throwable, int method);

    /** The throwable reaches one of the call's own handlers. */
    public static native void caught(Throwable throwable, int depth);

    /**
     * The gated probes repeat themselves rather than share a method. Until the JIT's last tier,
     * each method that they called would count its calls in memory that all threads write to.
     */
    @Hidden @ForceInline public static int enterGated(int method)
    {
        return gates[method] != 0 ? ~method : enter(method);
    }

    @Hidden @ForceInline public static void exitGated(int depth)
    {
        if (depth >= 0) {
            exit(depth);
        }
    }

    @Hidden @ForceInline public static void leafGated(int method)
    {
        if (gates[method] == 0) {
            leaf(method);
        }
    }

    @Hidden @ForceInline public static int enterCounted(int method)
    {
        int counter = gates[method];
        if (counter == 0) {
            return enter(method);
        }
        count(counter);
        return ~method;
    }

    @Hidden @ForceInline public static void leafCounted(int method)
    {
        int counter = gates[method];
        if (counter == 0) {
            leaf(method);
        } else {
            count(counter);
        }
    }

    /** Each platform thread has counters of its own, in pages that it finds through a slot. */
    @Hidden @ForceInline private static void count(int counter)
    {
        long thread = UNSAFE.getLong(Thread.currentCarrierThread(), THREAD_ID);
        long row = SLOTS + (counter >> PAGE_BITS << SLOT_BITS + 4);
        long slot = row + ((thread & (1 << SLOT_BITS) - 1) << 4);
        if (UNSAFE.getLong(null, slot) == ~thread) {
            long address = UNSAFE.getLong(null, slot + 8) + ((counter & (1 << PAGE_BITS) - 1) << 3);
            UNSAFE.putLong(null, address, UNSAFE.getLong(null, address) + 1);
        } else {
            countSlowly(counter);
        }
    }

    private static native void countSlowly(int counter);

    private static native long threadIdOffset();

    private static native long counterSlots();

    /**
     * The next two run in the middle of an expression, where the method cannot guard them. So it
     * calls this first: a stack that is too full for their frames overflows at the method's call.
     */
    @Hidden public static void checkStack()
    {
        descend(16);
    }

    @Hidden @DontInline private static void descend(int frames)
    {
        if (frames > 0) {
            descend(frames - 1);
        }
    }

    /** Gives a constructor's call its receiver, once the superclass's constructor has returned. */
    @Hidden @ForceInline public static void constructed(Object receiver, int depth)
    {
        try {
            newObject(receiver, depth, overflows);
        } catch (StackOverflowError full) {
            overflows++;
        }
    }

    /** Follows the making of an array. */
    @Hidden @ForceInline public static void array(Object array)
    {
        try {
            newArray(array, overflows);
        } catch (StackOverflowError full) {
            overflows++;
        }
    }

    private static native void newObject(Object receiver, int depth, int overflows);

    private static native void newArray(Object array, int overflows);

    /** These three surround a class initialiser. */
    public static native void initialising();

    public static native void initialised();

    public static native void initialisationFailed();

    /** Follows Thread.setName. */
    public static native void renamed(Object thread);

    /** The hooks of VirtualThread: start, park, unpark, sleep and join. */
    public static native void starting(Object child);

    public static native void parking(Object thread);

    public static native void parkingFor(Object thread, long nanoseconds);

    public static native void parked(Object thread);

    public static native void unparking(Object target);

    public static native void sleeping(long nanoseconds);

    public static native void slept(Object thread);

    public static native void joining(Object target);

    public static native void joined(Object target);

    /** A virtual thread waits for a socket, or for a selector. */
    public static native void polling(int descriptor, int event);

    public static native void selecting(int descriptor);

    public static native void polled();

    /** The thread leaves a synchronizer's queue. */
    public static native void dequeued(Object synchronizer);

    /** An argument, receiver or result of the call. The tag says what to record of it. */
    public static native void intValue(int value, int tag, int depth);

    public static native void longValue(long value, int tag, int depth);

    public static native void floatValue(float value, int tag, int depth);

    public static native void doubleValue(double value, int tag, int depth);

    public static native void objectValue(Object value, int tag, int depth);

    /** A hook from one of the agent's tables. Its number tells which. */
    public static native void hook(Object first, Object second, Object third, long value,
                                   int number);

    /** The same around a call, where the method cannot guard it. */
    @Hidden
    @ForceInline
    public static void hookAtCall(Object first, Object second, Object third, long value, int number)
    {
        try {
            hook(first, second, third, value, number);
        } catch (StackOverflowError full) {
            // The program must not fail where it would not untraced.
        }
    }

    /**
     * These three stand before the hooks of ForkJoinTask. They count a worker's summed forks, and
     * pass over their runs, in its slot. Each gets what its hook does.
     */
    @Hidden
    @ForceInline
    public static void forking(Object task, Object second, Object third, long value, int number)
    {
        long slot = forkSlot();
        long word = UNSAFE.getInt(task, classOffset) & CLASS_MASK;
        if (slot != 0 && UNSAFE.getLong(null, slot + SLOT_CLASS) == word) {
            UNSAFE.putLong(null, slot + SLOT_FORKS, UNSAFE.getLong(null, slot + SLOT_FORKS) + 1);
        } else {
            hook(task, null, null, word, number);
        }
    }

    @Hidden
    @ForceInline
    public static void forkStarting(Object task, Object second, Object third, long value,
                                    int number)
    {
        long slot = forkSlot();
        long depth = slot != 0 ? UNSAFE.getLong(null, slot + SLOT_DEPTH) : 0;
        if (depth > 0 && UNSAFE.getLong(null, slot + SLOT_CLASS) ==
                             (UNSAFE.getInt(task, classOffset) & CLASS_MASK)) {
            UNSAFE.putLong(null, slot + SLOT_DEPTH, depth + 1);
        } else {
            hook(task, null, null, 0, number);
        }
    }

    @Hidden
    @ForceInline
    public static void forkEnded(Object first, Object second, Object third, long value, int number)
    {
        long slot = forkSlot();
        long depth = slot != 0 ? UNSAFE.getLong(null, slot + SLOT_DEPTH) : 0;
        if (depth > 0 && depth <= DEEPEST_KNOWN_LEVEL &&
            (UNSAFE.getLong(null, slot + SLOT_RUNS) >> depth & 1) == 0) {
            UNSAFE.putLong(null, slot + SLOT_DEPTH, depth - 1);
        } else {
            hook(null, null, null, 0, number);
        }
    }

    /** Zero unless the thread has one. */
    @Hidden @ForceInline private static long forkSlot()
    {
        long thread = UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
        long slot = FORK_SLOTS + (thread & FORK_SLOT_COUNT - 1) * FORK_SLOT_SIZE;
        return UNSAFE.getLong(null, slot) == ~thread ? slot : 0;
    }

    private static native long forkSlots();

    private static native boolean hasCompactHeaders();

    /** Gives the agent two frames of the JDK's own, from which to rebind a native of the class. */
    private static void wrap(Class<?> owner)
    {
        registerWrapper(owner);
    }

    private static native void registerWrapper(Class<?> owner);
}
