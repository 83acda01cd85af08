package jobs;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Two branches run at once. With -DslowFirst=true, the wait for `innocent` never blocks. */
public final class FanOut {
    private static final ExecutorService POOL = Executors.newFixedThreadPool(2);

    static void innocent() {
        Job.sleep(Job.millis("innocent", 280));
    }

    static void slow() {
        Job.sleep(Job.millis("slow", 330));
    }

    static void job() throws InterruptedException, ExecutionException {
        Future<?> innocent = POOL.submit(FanOut::innocent);
        Future<?> slow = POOL.submit(FanOut::slow);
        if (Boolean.getBoolean("slowFirst")) {
            slow.get();
        }
        innocent.get();
        slow.get();
    }

    public static void main(String[] args) throws Exception {
        POOL.submit(() -> {}).get();
        Job.time(FanOut::job);
        POOL.shutdown();
    }
}
