/** Runs out of heap twice, and of threads once. */
public final class Exhausts {
    private static void attempt(Runnable greedy) {
        try {
            greedy.run();
        } catch (OutOfMemoryError e) {
            System.out.println("refused");
        }
    }

    public static void main(String[] args) {
        attempt(() -> System.out.println(new long[1 << 28].length));
        attempt(() -> System.out.println(new long[1 << 28].length));
        // No address space has room for this stack.
        attempt(() -> new Thread(null, () -> {}, "huge", 1L << 60).start());
    }
}
