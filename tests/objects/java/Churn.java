/** Allocates 20 million small objects, and 1,000 arrays of 512 KiB. */
public final class Churn {
    static final class Small {
        long value;
    }

    private static volatile Object sink;

    public static void main(String[] args) {
        for (int i = 0; i < 20_000_000; i++) {
            sink = new Small();
        }
        for (int i = 0; i < 1000; i++) {
            sink = new double[1 << 16];
        }
    }
}
