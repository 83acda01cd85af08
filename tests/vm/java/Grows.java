/** Grows by 40 MB with no collection, and stays until its input ends. */
public final class Grows {
    private static final byte[][] KEPT = new byte[400][];

    private Grows() {}

    public static void main(String[] args) throws java.io.IOException {
        for (int i = 0; i < KEPT.length; i++) KEPT[i] = new byte[100_000];
        System.exit(System.in.read() + 1);
    }
}
