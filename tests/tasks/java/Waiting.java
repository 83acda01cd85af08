import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Pools whose workers are in their loops before any recording. Each line gives each 3 tasks. */
public final class Waiting {
    static final class OwnPool extends ThreadPoolExecutor {
        OwnPool(String name) {
            super(3, 3, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Pools.named(name));
            prestartAllCoreThreads();
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable task) {}
    }

    public static void main(String[] args) throws Exception {
        new OwnPool("unused");
        Executor[] pools = {new OwnPool("own"), new ForkJoinPool(1)};
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = lines.readLine()) != null;) {
            CountDownLatch done = new CountDownLatch(3 * pools.length);
            for (int i = 0; i < 3 * pools.length; i++) {
                pools[i % pools.length].execute(done::countDown);
            }
            done.await();
            System.out.println(line);
        }
        System.exit(0);
    }
}
