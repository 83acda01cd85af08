import java.util.concurrent.locks.LockSupport;

/**
 * Steps STEPS [DEPTH]: under DEPTH nested calls, takes that many steps, or steps for ever if it is
 * negative. A step is one call that lasts, and 1,000 that do not. Prints the count after each.
 */
public final class Steps {
    private static final long LASTING_NANOS = 300_000;
    private static long sum;

    static void leaf(int value) {
        sum += value;
    }

    static void brief(int value) {
        leaf(value);
    }

    static void lasting() {
        for (long end = System.nanoTime() + LASTING_NANOS; System.nanoTime() - end < 0; ) {
            LockSupport.parkNanos(LASTING_NANOS);
        }
    }

    static void run(long steps) {
        for (long done = 1; steps < 0 || done <= steps; done++) {
            for (int i = 0; i < 500; i++) {
                brief(i);
            }
            lasting();
            System.out.println(done);
        }
    }

    static void descend(int depth, long steps) {
        if (depth > 1) {
            descend(depth - 1, steps);
        } else {
            run(steps);
        }
    }

    public static void main(String[] args) {
        descend(args.length > 1 ? Integer.parseInt(args[1]) : 1, Long.parseLong(args[0]));
    }
}
