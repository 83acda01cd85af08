/** Is retransformed by another agent, and called from threads that native code attaches. */
public final class Outsider {
    private static native int retransform();

    private static native void attachThreads();

    static void visit() {}

    static void step() {}

    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            step();
            System.out.print(retransform());
            step();
        }
        attachThreads();
    }
}
