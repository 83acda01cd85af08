import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads make short calls until stdin ends. It then prints the longest, as it timed them itself.
 */
public class SelfTimed
{
    private static final AtomicLong longest = new AtomicLong();
    private static final AtomicLong served = new AtomicLong();
    private static volatile boolean isStopping;

    static void serve() throws InterruptedException
    {
        for (int i = 0; i < 3; i++) {
            Thread.sleep(1);
        }
    }

    static void serveTimed()
    {
        long start = System.nanoTime();
        try {
            serve();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        longest.accumulateAndGet(System.nanoTime() - start, Math::max);
        if (served.incrementAndGet() == 3000) {
            System.out.println("ready");
        }
    }

    static void serveAll(boolean isVirtual)
    {
        try {
            while (!isStopping) {
                if (isVirtual) {
                    Thread.ofVirtual().start(SelfTimed::serveTimed).join();
                } else {
                    serveTimed();
                }
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException
    {
        Thread[] threads = new Thread[20];
        for (int i = 0; i < threads.length; i++) {
            boolean isVirtual = i % 2 == 0;
            threads[i] = Thread.ofPlatform().start(() -> serveAll(isVirtual));
        }
        System.in.readAllBytes();
        isStopping = true;
        for (Thread thread : threads) {
            thread.join();
        }
        Thread.sleep(500);
        System.out.println(longest.get());
    }
}
