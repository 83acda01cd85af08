import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Prints the most CPU microseconds that a hand-over takes after a collection, with N waiting. */
public final class Backlog
{
    private static final int COLLECTIONS = 5;
    private static final int HAND_OVERS = 200;

    private static final class Job implements Runnable
    {
        @Override public void run()
        {
        }
    }

    public static void main(String[] args)
    {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.execute(new Semaphore(0)::acquireUninterruptibly);
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            pool.execute(new Job());
        }
        long worst = 0;
        for (int round = 0; round < COLLECTIONS; round++) {
            System.gc();
            for (int i = 0; i < HAND_OVERS; i++) {
                Job job = new Job();
                long start = threads.getCurrentThreadCpuTime();
                pool.execute(job);
                worst = Math.max(worst, threads.getCurrentThreadCpuTime() - start);
            }
        }
        System.out.println(worst / 1000);
        System.exit(0);
    }
}
