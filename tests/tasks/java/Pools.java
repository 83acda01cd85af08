import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Each way for a task to go. Under -XX:hashCode=3, it prints how many hashes 5,000 use up. */
public final class Pools {
    static ThreadFactory named(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return task -> new Thread(task, prefix + "-" + count.incrementAndGet());
    }

    static void finish(ExecutorService pool) throws InterruptedException {
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.HOURS);
    }

    static final class Chore implements Runnable, Callable<Integer> {
        @Override
        public void run() {}

        @Override
        public Integer call() {
            return 1;
        }
    }

    static void unwanted() {}

    static int step(int value) {
        return value + 1;
    }

    static void wrappers() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2, named("plain"));
        Runnable chore = new Chore();
        pool.submit(chore).get(); // hands over a Runnable
        pool.submit((Callable<Integer>) new Chore()).get();
        pool.execute(chore::run);
        CompletableFuture.completedFuture(1).thenApplyAsync(Pools::step, pool).get();
        finish(pool);
    }

    static void overflow(String name, RejectedExecutionHandler handler) throws Exception {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(4), named(name), handler);
        Semaphore gate = new Semaphore(0);
        pool.execute(gate::acquireUninterruptibly);
        pool.submit(Pools::unwanted).cancel(false);
        Runnable same = new Chore();
        for (int i = 0; i < 5; i++) {
            try {
                pool.execute(same);
            } catch (RejectedExecutionException full) {
                System.out.println("full");
            }
        }
        gate.release();
        finish(pool);
    }

    static final class Tick implements Runnable {
        final CountDownLatch left = new CountDownLatch(5);

        @Override
        public void run() {
            left.countDown();
            if (left.getCount() == 0) {
                throw new IllegalStateException("that was the last");
            }
        }
    }

    static void timers() throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(1, named("timer"));
        Tick tick = new Tick();
        pool.scheduleWithFixedDelay(tick, 0, 1, TimeUnit.MILLISECONDS); // repeats
        tick.left.await();
        long start = System.nanoTime();
        long took = pool.schedule(System::nanoTime, 300, TimeUnit.MILLISECONDS).get() - start;
        System.err.println("late " + (took - 300_000_000));
        pool.schedule(Pools::unwanted, 1, TimeUnit.HOURS);
        pool.shutdownNow();
        finish(pool);
    }

    static final class Leaves extends RecursiveTask<Integer> {
        private static final long serialVersionUID = 1;
        private final int depth;

        Leaves(int depth) {
            this.depth = depth;
        }

        @Override
        protected Integer compute() {
            if (depth == 0) {
                return 1;
            }
            Leaves other = new Leaves(depth - 1);
            other.fork();
            return new Leaves(depth - 1).invoke() + other.join();
        }
    }

    static void forks() throws Exception {
        ForkJoinPool pool = new ForkJoinPool(2);
        CountDownLatch done = new CountDownLatch(1);
        pool.execute(done::countDown);
        done.await();
        pool.invoke(new Leaves(8));
        finish(pool);
        IntStream.range(0, 10000).parallel().sum();
    }

    /** They wait in a queue while the collector moves them. */
    static void moved() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1, named("moved"));
        Semaphore gate = new Semaphore(0);
        pool.execute(gate::acquireUninterruptibly);
        List<byte[]> garbage = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            pool.execute(new Chore());
            garbage.add(new byte[8000]);
            if (garbage.size() > 100) {
                garbage.clear();
            }
        }
        System.gc();
        gate.release();
        finish(pool);
    }

    static void discarded() throws Exception {
        ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(1, named("old"));
        Semaphore gate = new Semaphore(0);
        pool.execute(gate::acquireUninterruptibly);
        pool.execute(new Chore());
        java.lang.ref.WeakReference<Runnable> task =
            new java.lang.ref.WeakReference<>(pool.getQueue().poll());
        System.gc();
        System.out.println("collected " + (task.get() == null));
        gate.release();
        finish(pool);
    }

    public static void main(String[] args) throws Exception {
        wrappers();
        overflow("abort", new ThreadPoolExecutor.AbortPolicy());
        overflow("caller", new ThreadPoolExecutor.CallerRunsPolicy());
        int before = new Object().hashCode();
        moved();
        System.out.println("hashes " + (new Object().hashCode() - before));
        discarded();
        timers();
        forks();
    }
}
