package jobs;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The CPUs limit this job, as its pool has a thread for each, times -Dthreads. */
public final class Crunch {
    private static final int CPUS = Runtime.getRuntime().availableProcessors();

    static void hash() {
        Job.compute(Job.millis("hash", 60));
    }

    static void pack() {
        Job.compute(Job.millis("pack", 40));
    }

    static void process() {
        hash();
        pack();
    }

    static void job() throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(CPUS * Integer.getInteger("threads", 1));
        for (int i = 0; i < 16 * CPUS; i++) {
            pool.execute(Crunch::process);
        }
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
    }

    public static void main(String[] args) throws Exception {
        Job.time(Crunch::job);
    }
}
