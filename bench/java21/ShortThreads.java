import java.util.concurrent.Semaphore;

/** ShortThreads N: runs N virtual threads that each yield once, a thousand at a time. */
public final class ShortThreads {
    private static final int AT_ONCE = 1000;
    private static final Semaphore PLACES = new Semaphore(AT_ONCE);

    private static void work() {
        Thread.yield();
        PLACES.release();
    }

    public static void main(String[] args) {
        for (int left = Integer.parseInt(args[0]); left > 0; left--) {
            PLACES.acquireUninterruptibly();
            Thread.startVirtualThread(ShortThreads::work);
        }
        PLACES.acquireUninterruptibly(AT_ONCE);
    }
}
