import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;

/** Threads that are stopped, suspended or switched while they are inside the agent. */
public final class Bystanders {
    private static final long PATIENCE_MS = 10_000;

    /** Has an owner, so that the agent searches its queue at each park. */
    private static final class Owned extends AbstractQueuedSynchronizer {
        private static final long serialVersionUID = 1;

        Owned() {
            setExclusiveOwnerThread(Thread.currentThread());
        }
    }

    private Bystanders() {}

    /** By reflection, since later JDKs have removed these methods. */
    private static void command(Thread thread, String name) throws ReflectiveOperationException {
        Thread.class.getMethod(name).invoke(thread);
    }

    private static String stop() throws Exception {
        Owned blocker = new Owned();
        for (int i = 0; i < 200; i++) {
            AtomicLong parks = new AtomicLong();
            Thread thread = Cast.start("stopped", () -> {
                for (; ; parks.incrementAndGet()) {
                    LockSupport.unpark(Thread.currentThread());
                    LockSupport.park(blocker);
                }
            });
            Cast.until(() -> parks.get() > 0);
            command(thread, "stop");
            thread.join(PATIENCE_MS);
            if (thread.isAlive()) return "a thread survived";
        }
        return "done";
    }

    /** Gives the agent a new object and a new lock to number. */
    private static void makeAndPark() {
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park(new Owned());
    }

    private static String suspend() throws Exception {
        AtomicLong made = new AtomicLong();
        Thread suspended = Cast.start("suspended", () -> {
            for (; ; made.incrementAndGet()) makeAndPark();
        });
        makeAndPark();
        for (int i = 0; i < 100; i++) {
            long before = made.get();
            Cast.until(() -> made.get() > before);
            command(suspended, "suspend");
            Thread other = Cast.start("other", Bystanders::makeAndPark);
            other.join(PATIENCE_MS);
            if (other.isAlive()) return "a thread froze";
            command(suspended, "resume");
        }
        return "done";
    }

    private static void sleepOnTheWayOut(int depth) throws InterruptedException {
        try {
            if (depth == 0) throw new IllegalStateException();
            sleepOnTheWayOut(depth - 1);
        } finally {
            Thread.sleep(5);
        }
    }

    private static String throwOnceEach() throws Exception {
        List<Thread> threads = new ArrayList<>();
        CountDownLatch start = new CountDownLatch(1);
        for (int i = 0; i < 100; i++) {
            threads.add(Cast.start("thrower", () -> {
                start.await();
                try {
                    sleepOnTheWayOut(2);
                } catch (IllegalStateException expected) {
                    // It has passed three frames.
                }
            }));
        }
        start.countDown();
        for (Thread thread : threads) thread.join();
        return "done";
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "stop":
                System.out.println(stop());
                break;
            case "suspend":
                System.out.println(suspend());
                break;
            default:
                System.out.println(throwOnceEach());
        }
        Runtime.getRuntime().halt(0);
    }
}
