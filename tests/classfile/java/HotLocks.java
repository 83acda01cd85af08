/** Methods with locks and handlers, called often enough for both compilers. */
public final class HotLocks {
    private static final Object OUTER = new Object();
    private static final Object INNER = new Object();
    private static final RuntimeException FAILURE = new IllegalStateException();
    private static long total;

    private HotLocks(int number) {
        synchronized (OUTER) {
            total += number;
        }
    }

    static int add(int number) {
        if (number % 64 == 0) {
            throw FAILURE;
        }
        total += number;
        return number;
    }

    static int returnsFromLock(int number) {
        try {
            synchronized (OUTER) {
                if (number % 2 == 0) {
                    return add(number + 1);
                }
            }
            return 0;
        } finally {
            add(1);
        }
    }

    static long catchesInsideLocks(int number) {
        synchronized (OUTER) {
            try {
                synchronized (INNER) {
                    return add(number);
                }
            } catch (IllegalStateException e) {
                return add(3);
            } finally {
                add(5);
            }
        }
    }

    static synchronized void lockedMethod(int number) {
        try {
            add(number);
        } catch (IllegalStateException e) {
            total++;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30_000; i++) {
            returnsFromLock(i);
            catchesInsideLocks(i);
            lockedMethod(i);
            new HotLocks(i);
        }
        System.out.println(total);
    }
}
