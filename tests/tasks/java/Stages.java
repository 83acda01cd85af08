import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Three stages. One task holds up the second, and it prints how long all queued for that. */
public final class Stages {
    private static final int ITEMS = 100;
    private static final long[] QUEUED = new long[ITEMS];

    static int fetch(int item) {
        LockSupport.parkNanos(500_000);
        QUEUED[item] = -System.nanoTime();
        return item;
    }

    static int price(int item) {
        QUEUED[item] += System.nanoTime();
        long end = System.nanoTime() + (item == 20 ? 300_000_000 : 0);
        while (System.nanoTime() < end) {
            // It keeps its carrier too.
        }
        return item;
    }

    static int store(int item) {
        return item;
    }

    static void run(ExecutorService fetch, ExecutorService price, ExecutorService store)
        throws InterruptedException {
        List<CompletableFuture<Integer>> all = new ArrayList<>();
        CompletableFuture<Void> go = new CompletableFuture<>();
        for (int i = 0; i < ITEMS; i++) {
            int item = i;
            all.add(go.thenApply(nothing -> item)
                        .thenApplyAsync(Stages::fetch, fetch)
                        .thenApplyAsync(Stages::price, price)
                        .thenApplyAsync(Stages::store, store));
        }
        go.complete(null);
        all.forEach(CompletableFuture::join);
        Pools.finish(fetch);
        Pools.finish(price);
        Pools.finish(store);
        System.out.println(java.util.Arrays.stream(QUEUED).sum());
    }

    public static void main(String[] args) throws InterruptedException {
        run(Executors.newFixedThreadPool(2, Pools.named("fetch")),
            Executors.newFixedThreadPool(1, Pools.named("price")),
            Executors.newFixedThreadPool(2, Pools.named("store")));
    }
}
