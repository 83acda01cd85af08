import java.lang.ref.WeakReference;

/** Asks for collections while other threads are busy in probes, and counts those that failed. */
public final class Collecting {
    private static volatile long sink;

    static long tiny(long value) {
        return Long.rotateLeft(value, 1);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 2; i++) {
            Thread busy = new Thread(() -> {
                while (true) {
                    sink = tiny(sink);
                }
            });
            busy.setDaemon(true);
            busy.start();
        }
        int failed = 0;
        for (int round = 0; round < 20; round++) {
            Thread.sleep(5);
            WeakReference<Object> garbage = new WeakReference<>(new Object());
            System.gc();
            failed += garbage.get() != null ? 1 : 0;
        }
        System.out.println(failed + " failed");
    }
}
