import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Waits and work at known lines. Its threads are virtual with -Dkind=virtual. */
public final class Sites {
    interface Part {
        void play() throws Exception;
    }

    private static final long HOLD_MS = 300;
    private static final Object MONITOR = new Object();
    private static final Object OTHER = new Object();
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static volatile boolean done;
    private static volatile long sink;

    private Sites() {}

    private static Thread start(String name, Part part) throws ReflectiveOperationException {
        Runnable task = () -> {
            try {
                part.play();
            } catch (InterruptedException expected) {
                // An interrupt ends a part.
            } catch (Exception failure) {
                throw new AssertionError(failure);
            }
        };
        Thread thread = new Thread(task);
        if ("virtual".equals(System.getProperty("kind"))) {
            Method unstarted = Class.forName("java.lang.Thread$Builder").getMethod("unstarted", Runnable.class);
            thread = (Thread) unstarted.invoke(Thread.class.getMethod("ofVirtual").invoke(null), task);
        }
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Returns once the thread has been in that state for a while. */
    private static Thread stalled(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
        Thread.sleep(HOLD_MS);
        return thread;
    }

    private static void contend(Part holder, Part waiter, Thread.State state) throws Exception {
        done = false;
        sink = 0;
        Thread holding = start("holder", holder);
        while (sink == 0) {
            Thread.sleep(1);
        }
        Thread waiting = stalled(start("waiter", waiter), state);
        done = true;
        holding.join();
        waiting.join();
    }

    private static void holdMonitor() {
        synchronized (MONITOR) {
            while (!done) { sink++; } // site: hold-monitor
        }
    }

    private static synchronized void holdClass() {
        while (!done) { sink++; } // site: hold-class
    }

    private static synchronized void enterClass() {
        sink++; // site: enter-class
    }

    private static void enterMonitor() {
        synchronized (MONITOR) { sink++; } // site: enter-monitor
    }

    private static void holdLock() throws InterruptedException {
        LOCK.lock();
        while (!done) { sink++; Thread.sleep(5); } // site: hold-lock
        LOCK.unlock();
    }

    private static void takeLock() {
        LOCK.lock(); // site: take-lock
        LOCK.unlock();
    }

    private static void awaitLatch(CountDownLatch latch) throws InterruptedException {
        latch.await(); // site: await
    }

    private static void awaitNotice() throws InterruptedException {
        synchronized (OTHER) {
            OTHER.wait(); // site: wait
        }
    }

    private static void doze() throws InterruptedException {
        Thread.sleep(600_000); // site: sleep
    }

    private static void waits() throws Exception {
        contend(Sites::holdMonitor, Sites::enterMonitor, Thread.State.BLOCKED);
        contend(Sites::holdClass, Sites::enterClass, Thread.State.BLOCKED);
        contend(Sites::holdLock, Sites::takeLock, Thread.State.WAITING);
        CountDownLatch latch = new CountDownLatch(1);
        Thread latched = start("waiter", () -> awaitLatch(latch));
        Thread sleeping = start("waiter", Sites::doze);
        Thread waiting = stalled(start("waiter", Sites::awaitNotice), Thread.State.WAITING);
        stalled(latched, Thread.State.WAITING);
        latch.countDown(); // site: count-down
        synchronized (OTHER) {
            OTHER.notify(); // site: notify
        }
        sleeping.interrupt();
        for (Thread thread : new Thread[] {latched, sleeping, waiting}) {
            thread.join();
        }
    }

    private static void lockThenMonitor(CountDownLatch both) throws InterruptedException {
        LOCK.lock();
        both.countDown();
        both.await();
        synchronized (MONITOR) { sink++; } // site: stuck-on-monitor
    }

    private static void monitorThenLock(CountDownLatch both) throws InterruptedException {
        synchronized (MONITOR) {
            both.countDown();
            both.await();
            LOCK.lock(); // site: stuck-on-lock
        }
    }

    private static void deadlock() throws Exception {
        CountDownLatch both = new CountDownLatch(2);
        start("waiter", Sites::doze);
        start("left", () -> lockThenMonitor(both));
        stalled(start("right", () -> monitorThenLock(both)), Thread.State.WAITING);
        System.out.println("stuck");
        System.in.read();
    }

    /** The volatile keeps the loop from being a counted one, which may have no safepoint. */
    private static void work(long steps) {
        for (long end = sink + steps; sink < end;) { sink++; } // site: work
    }

    private static void heavy() {
        work(3 * 400_000);
    }

    private static void light() {
        work(400_000);
    }

    /** Works until its input ends, while another thread waits in native code. */
    private static void compute() throws Exception {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Thread acceptor = new Thread(() -> {
            try {
                socket.accept();
            } catch (java.io.IOException closed) {
                // The end.
            }
        }, "acceptor");
        acceptor.start();
        Thread worker = start("worker", () -> {
            while (!done) {
                heavy();
                light();
            }
        });
        System.out.println("computing");
        System.in.read();
        done = true;
        worker.join();
        socket.close();
        acceptor.join();
    }

    /** Deep enough for its stacks to be dear, and to be cut. */
    private static void napDeeply(int depth, boolean alternates) throws InterruptedException {
        if (depth > 0) {
            napDeeply(depth - 1, alternates);
            return;
        }
        for (int i = 0; i < 200; i++) {
            if (alternates) {
                Thread.sleep(1); // site: odd
                Thread.sleep(1); // site: even
            } else {
                for (int j = 0; j < 4; j++) { Thread.sleep(1); } // site: routine
            }
        }
    }

    private static void nap() throws Exception {
        Thread steady = start("steady", () -> napDeeply(600, false));
        start("alternating", () -> napDeeply(600, true)).join();
        steady.join();
    }

    private static void listThreads() {
        LockSupport.parkNanos(50_000_000);
        Set<String> names = new TreeSet<>();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            names.add(thread.getName());
        }
        System.out.println(names + " " + ManagementFactory.getThreadMXBean().getThreadCount() + " "
                + ManagementFactory.getThreadMXBean().getAllThreadIds().length + " "
                + Thread.currentThread().getThreadGroup().getParent().activeCount());
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "waits": waits(); break;
            case "deadlock": deadlock(); break;
            case "compute": compute(); break;
            case "nap": nap(); break;
            default: listThreads();
        }
    }
}
