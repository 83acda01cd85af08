import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** One tiny thing, very many times. Arguments: which, and how often. Prints the nanoseconds. */
public final class Storms {
    private static final Object MONITOR = new Object();
    private static final Lock FAIR_LOCK = new ReentrantLock(true);
    private static final BlockingQueue<Integer> QUEUE = new SynchronousQueue<>(true);
    private static volatile long total;

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    private Storms() {}

    private static Thread start(String name, int times, Step step) {
        Thread thread = new Thread(() -> {
            try {
                for (int i = 0; i < times; i++) {
                    step.run();
                }
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.start();
        return thread;
    }

    private static void together(int times, Step... steps) throws InterruptedException {
        Thread[] threads = new Thread[steps.length];
        for (int i = 0; i < steps.length; i++) {
            threads[i] = start("storm-" + i, times, steps[i]);
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    private static void work() {
        for (int i = 0; i < 20; i++) {
            total++;
        }
    }

    private static void enterMonitor() {
        synchronized (MONITOR) {
            work();
        }
    }

    private static void takeFairLock() {
        FAIR_LOCK.lock();
        try {
            work();
        } finally {
            FAIR_LOCK.unlock();
        }
    }

    private static void waitBriefly() throws InterruptedException {
        synchronized (MONITOR) {
            MONITOR.wait(1);
        }
    }

    private static void notifyNobody() {
        synchronized (MONITOR) {
            work();
            MONITOR.notifyAll();
        }
    }

    /** Two threads take turns, and each notifies more often than it must. */
    private static void takeTurn(int parity) throws InterruptedException {
        synchronized (MONITOR) {
            while (total % 2 != parity) {
                MONITOR.wait();
            }
            total++;
            MONITOR.notify();
            MONITOR.notify();
        }
    }

    private static void pass(Semaphore from, Semaphore to) throws InterruptedException {
        from.acquire();
        to.release();
    }

    private static void run(String storm, int times) throws IOException, InterruptedException {
        Thread main = Thread.currentThread();
        switch (storm) {
            case "writes":
                try (OutputStream out = new FileOutputStream("storm")) {
                    together(times, () -> out.write(0));
                }
                break;
            case "notifications":
                waitBriefly();
                together(times, Storms::notifyNobody);
                break;
            case "unparks":
                together(times, () -> {
                    work();
                    LockSupport.unpark(main);
                });
                break;
            case "monitor":
                together(times / 3, Storms::enterMonitor, Storms::enterMonitor, Storms::enterMonitor);
                break;
            case "fair-lock":
                together(times / 3, Storms::takeFairLock, Storms::takeFairLock, Storms::takeFairLock);
                break;
            case "turns":
                together(times, () -> takeTurn(0), () -> takeTurn(1));
                break;
            case "permits":
                Semaphore first = new Semaphore(1);
                Semaphore second = new Semaphore(0);
                together(times, () -> pass(first, second), () -> pass(second, first));
                break;
            case "queue":
                together(times, () -> QUEUE.put(1), QUEUE::take);
                break;
            default:
                throw new IllegalArgumentException(storm);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        long start = System.nanoTime();
        run(args[0], Integer.parseInt(args[1]));
        System.out.println(System.nanoTime() - start);
    }
}
