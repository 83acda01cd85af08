import java.util.concurrent.CountDownLatch;

/** So many threads wait for one latch, as requests do at a start-up or a cache miss. */
public final class Latch {
    private static final CountDownLatch OPENED = new CountDownLatch(1);
    private static final long STACK_BYTES = 128 << 10;

    static void await() {
        try {
            OPENED.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            new Thread(null, Latch::await, "waiter", STACK_BYTES).start();
        }
        Thread.sleep(500);
        OPENED.countDown();
    }
}
