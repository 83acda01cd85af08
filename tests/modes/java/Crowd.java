import java.util.concurrent.Phaser;

/** Eight threads, all alive at once, each make 200,000 calls. */
public final class Crowd {
    private static final int THREADS = 8;

    static void leaf() {}

    static void work(Phaser all) {
        all.arriveAndAwaitAdvance();
        for (int i = 0; i < 200_000; i++) {
            leaf();
        }
        all.arriveAndAwaitAdvance();
    }

    public static void main(String[] args) {
        Phaser all = new Phaser(THREADS);
        for (int i = 0; i < THREADS; i++) {
            new Thread(() -> work(all), "worker-" + i).start();
        }
    }
}
