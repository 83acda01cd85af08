import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Two calls wait for the thread `busy`, which then fills a small ring with other events. */
public final class Overwritten {
    private static final Object MONITOR = new Object();

    static void awaitMonitor() {
        synchronized (MONITOR) {
            Thread.yield();
        }
    }

    static void awaitFuture(ExecutorService busy) throws Exception {
        busy.submit(() -> Waits.pause(300)).get();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService busy = Executors.newSingleThreadExecutor(task -> new Thread(task, "busy"));
        CountDownLatch isHeld = new CountDownLatch(1);
        busy.execute(() -> {
            synchronized (MONITOR) {
                isHeld.countDown();
                Waits.pause(300);
            }
        });
        isHeld.await();
        awaitMonitor();
        awaitFuture(busy);
        busy.execute(() -> {
            for (int i = 0; i < 6000; i++) {
                LockSupport.parkNanos(1000);
            }
        });
        busy.shutdown();
    }
}
