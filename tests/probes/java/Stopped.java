import java.util.concurrent.CountDownLatch;

/** Stops a runaway thread with Thread.stop, 40 times, and prints how often it ran on. */
public final class Stopped {
    private static final RuntimeException FAILURE = new IllegalStateException();
    private static volatile long steps;
    private static volatile Object made;

    static long leaf(long value) {
        return 1000 / value;
    }

    static void fail() {
        throw FAILURE;
    }

    static void step() {
        steps += leaf(1000);
        made = new int[1];
        made = new Stopped();
        try {
            fail();
        } catch (IllegalStateException expected) {
            steps++;
        }
    }

    @SuppressWarnings({"deprecation", "removal"})
    public static void main(String[] args) throws InterruptedException {
        int survivors = 0;
        step();
        for (int round = 0; round < 40; round++) {
            CountDownLatch running = new CountDownLatch(1);
            Thread thread = new Thread(() -> {
                running.countDown();
                while (steps > 0) {
                    step();
                }
            });
            thread.setDaemon(true);
            thread.start();
            running.await();
            Thread.sleep(2);
            thread.stop();
            long stepsAtStop = steps;
            while (thread.isAlive() && steps < stepsAtStop + 1_000_000) {
                thread.join(1);
            }
            survivors += thread.isAlive() ? 1 : 0;
            while (thread.isAlive()) {
                thread.stop();
                thread.join(1);
            }
        }
        System.out.println(survivors + " survived");
    }
}
