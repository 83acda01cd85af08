/** Twenty virtual threads yield again and again, from inside three calls. */
public final class Hopping {
    static void leaf() {}

    static void inner() {
        for (int i = 0; i < 20_000; i++) {
            leaf();
            if (i % 50 == 0) {
                Thread.yield();
            }
        }
    }

    static void outer() {
        inner();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[20];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(Hopping::outer);
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
