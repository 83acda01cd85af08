import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Does a little of what each default group records, once for each line of its input. */
public final class Errand {
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile long sink;

    static void step() {
        sink++;
    }

    /** Works in bursts, and prints the CPU time that the kernel gives this thread. */
    static void work() {
        for (int i = 0; i < 30; i++) {
            for (long end = System.nanoTime() + 4_000_000; System.nanoTime() < end; ) sink++;
            LockSupport.parkNanos(6_000_000);
        }
        // On a busy machine no sample may fall in a burst, so a steady spell follows.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long until = threads.getCurrentThreadCpuTime() + 200_000_000;
        while (threads.getCurrentThreadCpuTime() < until) {
            for (int i = 0; i < 100_000; i++) sink++;
        }
        System.out.println("cpu " + threads.getCurrentThreadCpuTime());
    }

    static void enter() {
        synchronized (MONITOR) {
            MONITOR.notifyAll();
        }
        LOCK.lock();
        LOCK.unlock();
    }

    static void contend() throws InterruptedException {
        Thread waiter = new Thread(Errand::enter, "waiter");
        LOCK.lock();
        synchronized (MONITOR) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.yield();
            Thread.sleep(30);
            MONITOR.wait();
        }
        while (!LOCK.hasQueuedThreads()) Thread.yield();
        Thread.sleep(30);
        LOCK.unlock();
        waiter.join();
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        for (int next; (next = System.in.read()) >= 0; ) {
            if (next != '\n') continue;
            for (int i = 0; i < 30_000; i++) step();
            contend();
            Thread worker = new Thread(Errand::work, "worker");
            worker.start();
            worker.join();
            System.out.println("done");
        }
    }
}
