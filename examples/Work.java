/** Stand-ins for real work, shared by the examples. */
final class Work {
    private Work() {}

    /** Keeps the processor busy. */
    static void compute(int milliseconds) {
        long end = System.nanoTime() + milliseconds * 1_000_000L;
        while (System.nanoTime() < end) {
            continue;
        }
    }

    /** Leaves the processor free, as waiting for a disk or a person does. */
    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
