package shop;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A busy server in which, once, a rotation of keys holds the lock that /login needs. */
public final class Rare {
    private static final int ROWS = 200;
    private static final long ROTATION_MS = Long.getLong("rotation", 900);
    private static final Object KEYS = new Object();
    private static final ExecutorService CRON =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "cron"));
    private static volatile long checksum;

    private Rare() {}

    private static Void rotateKeys() throws InterruptedException {
        synchronized (KEYS) {
            Thread.sleep(ROTATION_MS); // cause: rotation
        }
        return null;
    }

    private static void render(int row) {
        checksum += Integer.toString(row).hashCode();
    }

    private static void handle(String path) {
        if (path.equals("/rotate")) {
            CRON.submit((Callable<Void>) Rare::rotateKeys);
        } else if (path.equals("/login")) {
            synchronized (KEYS) { // cause: keys
                checksum++;
            }
        }
        for (int row = 0; row < ROWS; row++) {
            render(row);
        }
    }

    public static void main(String[] args) throws IOException {
        PlainServer.serve(Executors.newFixedThreadPool(4), Rare::handle);
    }
}
