import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A job that hardly gains from more threads. -Dthreads=N sizes its pool, and -Dbuffered=true makes
 * the workers keep their lines of the index to themselves.
 */
public final class Thumbnails {
    private static final int PICTURES = 48;
    private static final Object INDEX = new Object();

    private Thumbnails() {}

    static void listFolder() {
        Work.pause(200);
    }

    static void fetch() {
        Work.pause(70);
    }

    static void appendToIndex() {
        synchronized (Boolean.getBoolean("buffered") ? new Object() : INDEX) {
            Work.pause(20);
        }
    }

    static Void makeThumbnail() {
        fetch();
        appendToIndex();
        return null;
    }

    public static void main(String[] args) throws InterruptedException {
        long start = System.nanoTime();
        listFolder();
        List<Callable<Void>> work = new ArrayList<>();
        for (int i = 0; i < PICTURES; i++) {
            work.add(Thumbnails::makeThumbnail);
        }
        ExecutorService pool = Executors.newFixedThreadPool(Integer.getInteger("threads", 4));
        pool.invokeAll(work);
        pool.shutdown();
        System.out.println(PICTURES + " thumbnails in " + (System.nanoTime() - start) / 1_000_000 + " ms");
    }
}
