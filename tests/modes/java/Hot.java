import java.lang.management.ManagementFactory;
import java.util.TreeSet;

/**
 * Calls tiny methods 60 million times, one of them in the class of its main loop, and a slow one
 * 20 times. Then throws from a tiny one, and prints the threads that it can see.
 */
public final class Hot {
    private static final int ROUNDS = 20;

    static final class Tiny {
        static int inner(int value) {
            return 100 / value;
        }

        static int outer(int value) {
            return inner(value) + 1;
        }
    }

    static int beside(int value) {
        return value % 7 + 1;
    }

    static void slow() throws InterruptedException {
        Thread.sleep(1);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < 1_000_000; i++) {
                Tiny.outer(beside(i));
            }
            slow();
        }
        try {
            Tiny.outer(0);
        } catch (ArithmeticException expected) {
            TreeSet<String> names = new TreeSet<>();
            Thread.getAllStackTraces().keySet().forEach(thread -> names.add(thread.getName()));
            System.out.println(names + " " + ManagementFactory.getThreadMXBean().getThreadCount());
        }
    }
}
