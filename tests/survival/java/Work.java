/** Calls to count. */
public final class Work {
    public static int step(int n) {
        return n & 1;
    }

    /** Makes so many calls, and prints half their number. */
    static void steps(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += step(i);
        System.out.println(sum);
    }
}
