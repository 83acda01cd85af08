package jobs;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** What the jobs share. A property sets each step's length, and -Dscale=PERCENT shortens all. */
final class Job {
    interface Body {
        void run() throws Exception;
    }

    private static final int SCALE = Integer.getInteger("scale", 100);
    static volatile long result;

    private Job() {}

    static long millis(String step, int usual) {
        return (long) Integer.getInteger(step, usual) * SCALE / 100;
    }

    /** Most steps sleep, so that the number of CPUs does not matter. */
    static void sleep(long millis) {
        try {
            if (millis > 0) {
                Thread.sleep(millis);
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Uses so much of this thread's CPU time, however busy the machine is. */
    static void compute(long millis) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000;
        long value = 1;
        while (threads.getCurrentThreadCpuTime() < end) {
            for (long i = 0; i < 50_000; i++) {
                value = value * 6364136223846793005L + i;
            }
        }
        result = value;
    }

    /** Prints the job's own timing, in nanoseconds. */
    static void time(Body body) throws Exception {
        compute(1);
        long start = System.nanoTime();
        body.run();
        System.out.println(System.nanoTime() - start);
    }
}
