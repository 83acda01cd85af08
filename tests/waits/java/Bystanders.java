import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;

/** Threads that are stopped, suspended, switched or crowded while they are inside the agent. */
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

    /** The main thread only spins meanwhile, since any wait of its own could freeze too. */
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
            long deadline = System.currentTimeMillis() + PATIENCE_MS;
            while (other.isAlive() && System.currentTimeMillis() < deadline) Thread.yield();
            if (other.isAlive()) return "a thread froze";
            command(suspended, "resume");
        }
        return "done";
    }

    /** Four threads meet each new lock at the same moment. */
    private static String meetTogether() throws Exception {
        Owned[] locks = new Owned[5000];
        Arrays.setAll(locks, i -> new Owned());
        AtomicLong arrived = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(Cast.start("meeting", () -> {
                for (int at = 0; at < locks.length; at++) {
                    if (at % 50 == 0) {
                        arrived.incrementAndGet();
                        while (arrived.get() < 4 * (at / 50 + 1)) Thread.yield();
                    }
                    LockSupport.unpark(Thread.currentThread());
                    LockSupport.park(locks[at]);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        return "done";
    }

    /** Each of many threads waits for a lock of its own, until the input ends. */
    private static String crowd() throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            Owned lock = new Owned();
            threads.add(Cast.start("waiting", () -> {
                for (; ; ) LockSupport.park(lock);
            }));
        }
        Cast.until(() -> threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));
        System.out.println("waiting");
        return System.in.read() < 0 ? "done" : "unexpected input";
    }

    private static String hold() throws Exception {
        Object monitor = new Object();
        Thread waiter;
        synchronized (monitor) {
            waiter = Cast.stall("waiter", () -> {
                synchronized (monitor) {
                    monitor.notifyAll();
                }
            });
        }
        waiter.join();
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
            case "meet":
                System.out.println(meetTogether());
                break;
            case "crowd":
                System.out.println(crowd());
                break;
            case "hold":
                System.out.println(hold());
                break;
            default:
                System.out.println(throwOnceEach());
        }
        Runtime.getRuntime().halt(0);
    }
}
