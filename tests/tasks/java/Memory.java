import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Comparator;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.management.ObjectName;

/** What tasks do to the collector, and it to them. The argument names the scene. */
public final class Memory
{
    static volatile Object garbage;

    /** It runs in a loader of its own. */
    public static final class Plugin implements Runnable
    {
        int number;

        @Override public void run()
        {
            try {
                Thread.sleep(30);
                throw new IllegalStateException();
            } catch (IllegalStateException | InterruptedException expected) {
                return;
            }
        }
    }

    static final class Job implements Runnable
    {
        int number;

        @Override public void run()
        {
        }
    }

    /** The agent remembers the classes whose fields --values has read here. */
    static void show(Object value)
    {
    }

    /** Hooks then run during every phase of a concurrent collection. */
    static void beat()
    {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        // Marking these takes some milliseconds.
        garbage = Stream.generate(Object::new).limit(300_000).toArray();
        Executors.newScheduledThreadPool(1).scheduleWithFixedDelay(
            () -> pool.submit(() -> show(new Job())), 0, 200, TimeUnit.MICROSECONDS);
    }

    /** Prints how many collections it takes to free what the reference has. */
    static void countCollections(PhantomReference<Object> reference, ReferenceQueue<Object> queue)
        throws InterruptedException
    {
        int collections = 0;
        do {
            System.gc();
        } while (++collections < 20 && queue.remove(200) != reference);
        System.out.println(collections);
    }

    static PhantomReference<Object> discard(ReferenceQueue<Object> queue)
    {
        ThreadPoolExecutor pool =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1),
                                   new ThreadPoolExecutor.DiscardOldestPolicy());
        pool.execute(new Semaphore(0)::acquireUninterruptibly);
        PhantomReference<Object> first = new PhantomReference<>(pool.submit(new Job()), queue);
        pool.submit(new Job());
        return first;
    }

    static PhantomReference<Object> deploy(ReferenceQueue<Object> queue) throws Exception
    {
        URL[] path = {Memory.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ExecutorService pool = Executors.newFixedThreadPool(1);
            Object plugin = loader.loadClass("Memory$Plugin").getConstructor().newInstance();
            show(plugin);
            pool.submit((Runnable)plugin).get();
            Pools.finish(pool);
            return new PhantomReference<>(loader, queue);
        }
    }

    /** Prints the CPU microseconds of the quickest of five hand-overs that follow a collection. */
    static void backlog() throws Exception
    {
        ExecutorService pool = Executors.newFixedThreadPool(1, Pools.named("backlog"));
        Semaphore gate = new Semaphore(0);
        pool.execute(gate::acquireUninterruptibly);
        for (int i = 0; i < 200_000; i++) {
            pool.execute(new Job());
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            System.gc();
            long start = threads.getCurrentThreadCpuTime();
            pool.execute(new Job());
            least = Math.min(least, threads.getCurrentThreadCpuTime() - start);
        }
        System.gc();
        gate.release();
        Pools.finish(pool);
        System.out.println(least / 1000);
    }

    /** After a collection, the queue gives its tasks from the middle outwards. */
    static void priority() throws Exception
    {
        ExecutorService pool = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS,
            new PriorityBlockingQueue<>(
                1, Comparator.comparingInt(job -> Math.abs(((Job)job).number - 10_000))),
            Pools.named("ranked"));
        CompletableFuture<Void> gate = new CompletableFuture<>();
        pool.execute(gate::join);
        for (int i = 0; i < 20_000; i++) {
            Job job = new Job();
            job.number = i;
            pool.execute(job);
        }
        System.gc();
        gate.complete(null);
        Pools.finish(pool);
    }

    /** A histogram collects, and JVMTI does not report that. */
    static void histogram() throws Exception
    {
        ExecutorService pool = Executors.newFixedThreadPool(1, Pools.named("counted"));
        CompletableFuture<Void> gate = new CompletableFuture<>();
        ManagementFactory.getPlatformMBeanServer();
        pool.execute(gate::join);
        System.gc();
        for (int i = 0; i < 100; i++) {
            garbage = new byte[999];
            pool.execute(new Job());
        }
        ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] {null}, new String[] {String[].class.getName()});
        gate.complete(null);
        Pools.finish(pool);
    }

    public static void main(String[] args) throws Exception
    {
        if (args[0].equals("backlog")) {
            backlog();
        } else if (args[0].equals("priority")) {
            priority();
        } else if (args[0].equals("histogram")) {
            histogram();
        } else {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            PhantomReference<Object> loader = deploy(queue);
            beat();
            countCollections(loader, queue);
            countCollections(discard(queue), queue);
        }
        System.exit(0);
    }
}
