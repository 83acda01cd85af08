import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Prints the least time, in nanoseconds, that an empty task takes from its hand-over to its end.
 * The pool's one worker hands the tasks to itself, so that the time is all CPU time.
 */
public final class Tasks {
    private static final int ROUNDS = 20;
    private static final int BATCH = 500;

    private static Future<?> submitBatch(ExecutorService pool) {
        Future<?> last = null;
        for (int i = 0; i < BATCH; i++) {
            int result = i;
            last = pool.submit(() -> result);
        }
        return last;
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        ExecutorService pool = args[0].equals("ForkJoinPool") ? Executors.newWorkStealingPool(1)
                                                              : Executors.newFixedThreadPool(1);
        int batches = Math.max(1, Integer.parseInt(args[1]) / ROUNDS / BATCH);
        long best = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            for (int i = 0; i < batches; i++) {
                pool.submit(() -> submitBatch(pool)).get().get();
            }
            best = Math.min(best, System.nanoTime() - start);
        }
        pool.shutdown();
        System.out.printf("%.1f%n", (double) best / batches / BATCH);
    }
}
