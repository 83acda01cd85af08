import java.util.concurrent.locks.LockSupport;

/** Counts N: notifies, notifies all, unparks and parks N times each, on a thread of its own. */
public final class Counts {
    private static final Object GATE = new Object();

    static void round() {
        synchronized (GATE) {
            GATE.notify();
            GATE.notifyAll();
        }
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        Cast.start("counted", () -> {
            for (int i = 0; i < rounds; i++) {
                round();
            }
        }).join();
    }
}
