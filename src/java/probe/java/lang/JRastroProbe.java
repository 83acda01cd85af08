package java.lang;

/**
 * What rewritten methods call. The agent embeds this class and defines it in java.lang, where
 * every class loader and module sees it. It must stay one class file, with no nested class.
 */
public final class JRastroProbe {
    private JRastroProbe() {}

    /** These three surround a class initialiser. */
    public static native void initialising();

    public static native void initialised();

    public static native void initialisationFailed();

    /** Starts a call, and returns the depth that its other probes pass back. */
    public static native int enter(int method);

    public static native int enterOn(Object receiver, int method);

    /** Gives a constructor's call its receiver, once the superclass's constructor has returned. */
    public static native void constructed(Object receiver, int depth);

    /** Follows the making of an array. */
    public static native void array(Object array);

    public static native void exit(int depth);

    /** The throwable leaves the call. */
    public static native void thrown(Throwable throwable, int depth);

    /** The throwable reaches one of the call's own handlers. */
    public static native void caught(Throwable throwable, int depth);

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

    /** The thread leaves a synchronizer's queue. */
    public static native void dequeued(Object synchronizer);

    /** Gives the agent two frames of the JDK's own, from which to rebind a native of the class. */
    private static void wrap(Class<?> owner) {
        registerWrapper(owner);
    }

    private static native void registerWrapper(Class<?> owner);
}
