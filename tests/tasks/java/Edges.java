import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One task asks for each kind of stage, and another, later, completes their source. */
public final class Edges {
    static final CompletableFuture<Integer> SOURCE = new CompletableFuture<>();
    static final ExecutorService STAGES = Executors.newFixedThreadPool(1, Pools.named("stage"));

    static int inPlace(int value) {
        return value;
    }

    /** It takes a while, since a thread that ends a stage helps to run the source's other stages. */
    static int inPool(int value) {
        for (long end = System.nanoTime() + 200_000_000; System.nanoTime() < end; ) Thread.yield();
        return value;
    }

    static int inOwnExecutor(int value) {
        return value;
    }

    static int combined(int first, int second) {
        return first + second;
    }

    static int never(int value) {
        return value;
    }

    static CompletableFuture<Void> ask() {
        new CompletableFuture<Integer>().thenApply(Edges::never);
        return CompletableFuture.allOf(
            SOURCE.thenApply(Edges::inPlace),
            SOURCE.thenApplyAsync(Edges::inPool, STAGES),
            SOURCE.thenApplyAsync(Edges::inOwnExecutor, Runnable::run),
            CompletableFuture.completedFuture(1).thenCombine(SOURCE, Edges::combined));
    }

    static void release() {
        SOURCE.complete(1);
    }

    public static void main(String[] args) throws Exception {
        ExecutorService asker = Executors.newFixedThreadPool(1, Pools.named("asker"));
        ExecutorService releaser = Executors.newFixedThreadPool(1, Pools.named("releaser"));
        CompletableFuture<Void> all = asker.submit(Edges::ask).get();
        Thread.sleep(300);
        releaser.submit(Edges::release).get();
        all.get();
        Pools.finish(asker);
        Pools.finish(releaser);
        Pools.finish(STAGES);
    }
}
