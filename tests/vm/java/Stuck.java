import java.io.File;
import java.util.concurrent.locks.ReentrantLock;

/** Keeps a thread in each state, from making the file "ready" until there is a file "done". */
public final class Stuck {
    static final class Gate {}

    private static final Gate GATE = new Gate();
    private static final ReentrantLock LOCK = new ReentrantLock();

    private static void enterGate() {
        synchronized (GATE) {
            GATE.notify();
        }
    }

    private static void start(String name, Thread.State state, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) {
            Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        LOCK.lock();
        synchronized (GATE) {
            start("blocked", Thread.State.BLOCKED, Stuck::enterGate);
            start("parked", Thread.State.WAITING, LOCK::lock);
            start("asleep", Thread.State.TIMED_WAITING, () -> Initialisers.sleep(600_000));
            new File("ready").createNewFile();
            while (!new File("done").exists()) {
                Thread.sleep(10);
            }
        }
    }
}
