import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Tomcat's copy of ThreadPoolExecutor, with room for two of three tasks. */
public final class TomcatPool {
    public static void main(String[] args) throws Exception {
        ExecutorService pool =
            (ExecutorService) Class.forName("org.apache.tomcat.util.threads.ThreadPoolExecutor")
                .getConstructor(int.class, int.class, long.class, TimeUnit.class,
                                BlockingQueue.class, ThreadFactory.class)
                .newInstance(1, 1, 0L, TimeUnit.SECONDS, new ArrayBlockingQueue<Runnable>(2),
                             Pools.named("exec"));
        Semaphore started = new Semaphore(0);
        Semaphore gate = new Semaphore(0);
        pool.execute(() -> {
            started.release();
            gate.acquireUninterruptibly();
        });
        started.acquire();
        for (int i = 0; i < 3; i++) {
            try {
                pool.execute(new Pools.Chore());
            } catch (RejectedExecutionException full) {
                System.out.println("full");
            }
        }
        gate.release();
        Pools.finish(pool);
    }
}
