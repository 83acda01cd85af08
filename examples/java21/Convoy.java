import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Requests on virtual threads queue up behind a cache that fetches while it holds its lock. */
public final class Convoy {
    private static final int REQUESTS = 16;

    static final class Cache {
        private final ReentrantLock lock = new ReentrantLock();
        private final Map<Integer, Integer> values = new HashMap<>();

        int get(int key) {
            lock.lock();
            try {
                return values.computeIfAbsent(key, Cache::fetch);
            } finally {
                lock.unlock();
            }
        }

        private static int fetch(int key) {
            Work.pause(10);
            return key * key;
        }
    }

    public static void main(String[] args) {
        Cache cache = new Cache();
        try (ExecutorService requests = Executors.newThreadPerTaskExecutor(
                     Thread.ofVirtual().name("request-", 1).factory())) {
            for (int i = 0; i < REQUESTS; i++) {
                int key = i;
                requests.execute(() -> handle(cache, key));
            }
        }
        System.out.println(cache.values.size() + " values fetched, one at a time.");
    }

    private static void handle(Cache cache, int key) {
        Work.compute(1);
        cache.get(key);
        Work.compute(1);
    }
}
