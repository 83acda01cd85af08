import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Works beside what the signal of a sampler's timer could disturb, and prints what it noticed. */
public final class Signals {
    static native void startProfiler();

    static native int profilerSignals();

    static native boolean isPollInterrupted();

    static int interruptedCalls;
    static int earlyTimeouts;
    static int lostInterrupts;

    static void waitInEachWay() {
        Shares.both();
        for (int i = 0; i < 10; i++) if (isPollInterrupted()) interruptedCalls++;
        long start = System.nanoTime();
        LockSupport.parkNanos(50_000);
        if (System.nanoTime() - start < 50_000) earlyTimeouts++;
        Thread.currentThread().interrupt();
        try {
            TimeUnit.SECONDS.sleep(1);
            lostInterrupts++;
        } catch (InterruptedException expected) {
            // The interrupt also left a permit, which would end the next park.
            LockSupport.parkNanos(1);
        }
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) {
        System.load(System.getProperty("library"));
        if (args[0].equals("wait")) {
            Shares.repeat(800 * Shares.MS, Signals::waitInEachWay);
            System.out.println(interruptedCalls + " " + earlyTimeouts + " " + lostInterrupts);
        } else {
            startProfiler();
            Shares.burn(600 * Shares.MS);
            System.out.println(profilerSignals());
        }
    }
}
