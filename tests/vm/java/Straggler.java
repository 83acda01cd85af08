import java.util.concurrent.CountDownLatch;

/** A collection must wait for a compiled loop that has no safepoint poll, and freezes a ticker. */
public final class Straggler {
    static volatile long sink;
    static volatile boolean isDone;
    static long longestTick;

    static long crunch(int count) {
        long x = 1;
        for (int i = 0; i < count; i++) x = x * x + i;
        return x;
    }

    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void tick() {
        long start = System.nanoTime();
        pause(2);
        longestTick = Math.max(longestTick, System.nanoTime() - start);
    }

    /** Prints the longest tick, in nanoseconds. With an argument, the loop's thread ends after it. */
    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 20_000; i++) sink = crunch(1000);
        CountDownLatch crunching = new CountDownLatch(1);
        Thread ticker = new Thread(() -> {
            while (!isDone) tick();
        }, "ticker");
        Thread cruncher = new Thread(() -> {
            crunching.countDown();
            sink = crunch(500_000_000);
            while (args.length == 0 && !isDone) pause(5);
        }, "cruncher");
        ticker.start();
        pause(100);
        cruncher.start();
        crunching.await();
        // The sampler has time to find the loop.
        pause(150);
        System.gc();
        pause(100);
        isDone = true;
        ticker.join();
        System.out.println(longestTick);
    }
}
