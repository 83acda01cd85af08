import java.util.Arrays;

/** Many calls, in the manner that the first argument names. */
public final class Busy {
    static int step(int n) {
        if (n % 1000 == 0) throw new IllegalStateException();
        return n;
    }

    static long batch(int first) {
        long sum = 0;
        for (int n = first; n < first + 1000; n++) {
            try {
                sum += step(n) + Arrays.copyOf(new Object[1], 2).length;
            } catch (IllegalStateException e) {
                sum++;
            }
        }
        return sum;
    }

    static void dive() {
        dive();
    }

    static void surfaced() {}

    static void overflow() {
        for (int i = 0; i < 1000; i++) {
            try {
                dive();
            } catch (StackOverflowError e) {
                surfaced();
            }
        }
    }

    static void hang() throws InterruptedException {
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }

    static void run(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 300; i++) batch(i * 1000);
        if (args[0].equals("overflow")) run(new Thread(null, Busy::overflow, "diver", 256 << 10));
        if (args[0].equals("threads")) for (int i = 0; i < 200; i++) run(new Thread(Busy::surfaced));
        if (args[0].equals("hang")) hang();
        System.out.println("done");
    }
}
