import java.util.Collections;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Ten tasks go each way, and each way has a task of its own name. */
public final class Fates {
    static final int TIMES = 10;

    static void submitted() {}

    static int invokedAll() {
        return 1;
    }

    static int invokedAny() {
        return 1;
    }

    static void dequeued() {}

    static void refused() {}

    static void purged() {}

    static void delayed() {}

    static void timedOut() {}

    static int supplied() {
        return 1;
    }

    static final class Unforked extends RecursiveAction {
        private static final long serialVersionUID = 1;
        private final int left;

        Unforked(int left) {
            this.left = left;
        }

        @Override
        protected void compute() {
            if (left > 1) {
                Unforked next = new Unforked(left - 1);
                next.fork();
                if (next.tryUnfork()) {
                    next.compute();
                } else {
                    next.join();
                }
            }
        }
    }

    static void forkJoin() throws Exception {
        ForkJoinPool pool = new ForkJoinPool(1);
        Semaphore gate = new Semaphore(0);
        pool.execute(gate::acquireUninterruptibly);
        for (int i = 0; i < TIMES; i++) {
            pool.submit(Fates::dequeued).cancel(false);
        }
        gate.release();
        for (int i = 0; i < TIMES; i++) {
            pool.submit(Fates::submitted).get();
            pool.invokeAny(Collections.<Callable<Integer>>singleton(Fates::invokedAny));
        }
        pool.invokeAll(Collections.<Callable<Integer>>nCopies(TIMES, Fates::invokedAll));
        pool.invoke(new Unforked(TIMES));
        Pools.finish(pool);
        for (int i = 0; i < TIMES; i++) {
            try {
                pool.execute(Fates::refused);
            } catch (RejectedExecutionException expected) {
                continue;
            }
        }
    }

    static void purge() throws Exception {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
        Semaphore gate = new Semaphore(0);
        pool.execute(gate::acquireUninterruptibly);
        for (int i = 0; i < TIMES; i++) {
            pool.submit(Fates::purged).cancel(false);
        }
        pool.purge();
        gate.release();
        Pools.finish(pool);
    }

    static final class Period implements Runnable {
        final CountDownLatch left = new CountDownLatch(TIMES);

        @Override
        public void run() {
            left.countDown();
            if (left.getCount() == 0) {
                throw new IllegalStateException("that was the last");
            }
        }
    }

    static void schedule(ScheduledExecutorService pool) throws Exception {
        Period period = new Period();
        pool.scheduleWithFixedDelay(period, 0, 1, TimeUnit.MILLISECONDS); // each period
        for (int i = 0; i < TIMES; i++) {
            pool.schedule(Fates::delayed, 20, TimeUnit.MILLISECONDS).get(); // after a delay
            pool.schedule(Fates::timedOut, 1, TimeUnit.HOURS).cancel(false);
        }
        period.left.await();
        Pools.finish(pool);
    }

    static final class Alarm extends TimerTask {
        final CountDownLatch left = new CountDownLatch(TIMES);

        @Override
        public void run() {
            left.countDown();
            if (left.getCount() == 0) {
                cancel();
            }
        }
    }

    static final class Silenced extends TimerTask {
        @Override
        public void run() {}
    }

    static void timer() throws Exception {
        Timer timer = new Timer("clock");
        for (int i = 0; i < TIMES; i++) {
            TimerTask task = new Silenced();
            timer.schedule(task, 3_600_000);
            task.cancel();
        }
        Alarm alarm = new Alarm();
        timer.schedule(alarm, 20, 20); // each alarm
        alarm.left.await();
        timer.cancel();
    }

    /** With an argument, it only schedules, on a ForkJoinPool. */
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            ExecutorService pool = new ForkJoinPool(2);
            schedule((ScheduledExecutorService) pool);
            return;
        }
        forkJoin();
        purge();
        schedule(Executors.newScheduledThreadPool(1));
        timer();
        for (int i = 0; i < TIMES; i++) {
            CompletableFuture.supplyAsync(Fates::supplied).join();
        }
    }
}
