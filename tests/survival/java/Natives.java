/** See natives.c. */
final class Natives {
    static {
        System.load(System.getProperty("natives"));
    }

    static native void crash();

    /** What the whole process has from malloc. */
    static native long allocatedBytes();

    static native void attachThreads();

    static void visit() {
        Work.step(0);
    }
}
