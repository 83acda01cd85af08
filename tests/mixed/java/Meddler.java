/** Each int is JVMTI's error, which is zero for none. */
public final class Meddler {
    static native Thread find(String name);

    static native int stop(Thread thread, Throwable throwable);

    static native int suspend(Thread thread);

    static native int resume(Thread thread);

    static native int redefine(Class<?> type, byte[] file);

    /** Returns how many stacks it has spoiled so far. */
    static native int spoilStacks(boolean begins);
}
