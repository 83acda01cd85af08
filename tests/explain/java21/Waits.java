import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.jrastro.Provider;
import org.jrastro.Span;

/** Each method named `await...` is slow because of one sleep, in the method named `cause...` like it. */
public final class Waits {
    private static final long CAUSE_MS = 400;
    private static final Object MONITOR = new Object();
    private static final ExecutorService POOL = Executors.newFixedThreadPool(2);
    private static boolean isDone;
    private static volatile boolean isPinned;

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void notifyWaiters(boolean done) {
        synchronized (MONITOR) {
            isDone |= done;
            MONITOR.notifyAll();
        }
    }

    static void causePolled() {
        pause(CAUSE_MS);
        notifyWaiters(true);
    }

    /** A bystander notifies the same monitor, and each wait times out too. */
    static void awaitPolled() throws InterruptedException {
        new Thread(Waits::causePolled, "producer").start();
        new Thread(() -> {
            pause(CAUSE_MS * 3 / 4);
            notifyWaiters(false);
        }, "bystander").start();
        synchronized (MONITOR) {
            while (!isDone) {
                MONITOR.wait(50);
            }
        }
    }

    static void awaitWriter(ReentrantReadWriteLock lock) {
        lock.readLock().lock();
        lock.readLock().unlock();
    }

    static void causeWriter() {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        lock.writeLock().lock();
        for (int readers = 1; readers <= 4; readers++) {
            new Thread(() -> awaitWriter(lock), "reader-" + readers).start();
            while (lock.getQueueLength() < readers) {
                Thread.yield();
            }
        }
        pause(CAUSE_MS);
        lock.writeLock().unlock();
    }

    static void causeStages() {
        pause(CAUSE_MS / 20);
    }

    static void awaitStages() {
        CompletableFuture<Void> first = new CompletableFuture<>();
        CompletableFuture<Void> last = first;
        for (int i = 0; i < 20; i++) {
            last = last.thenRunAsync(Waits::causeStages, POOL);
        }
        first.complete(null);
        last.join();
    }

    static void causeHandler() {
        pause(CAUSE_MS);
    }

    static void get(HttpClient client, HttpServer server, String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
        client.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding());
    }

    static void awaitHandler(HttpClient client, HttpServer server) throws Exception {
        get(client, server, "/slow");
    }

    static void relay() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            if (exchange.getRequestURI().getPath().equals("/slow")) {
                causeHandler();
            }
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            get(client, server, "/warm");
            awaitHandler(client, server);
        }
        server.stop(0);
    }

    static void causeCarrier() {
        isPinned = true;
        pause(CAUSE_MS);
    }

    /** A class's initialiser pins its carrier on every JDK. */
    static final class Pinning {
        static {
            causeCarrier();
        }

        static void load() {}
    }

    static void awaitCarrier() throws InterruptedException {
        Thread.ofVirtual().start(() -> {}).join();
    }

    static void pinTheCarrier() throws InterruptedException {
        Thread.ofVirtual().start(() -> Pinning.load());
        while (!isPinned) {
            Thread.yield();
        }
        awaitCarrier();
    }

    static void awaitPermit(Semaphore permit) {
        permit.acquireUninterruptibly();
    }

    /** The waker keeps the only carrier for a while after its release. */
    static void causePermit(Semaphore permit) {
        pause(CAUSE_MS);
        permit.release();
        for (long end = System.nanoTime() + 20_000_000; System.nanoTime() < end;) {
            Thread.onSpinWait();
        }
    }

    static void releaseLate() throws InterruptedException {
        Semaphore permit = new Semaphore(0);
        Thread waiter = Thread.ofVirtual().start(() -> awaitPermit(permit));
        Thread.ofVirtual().start(() -> causePermit(permit));
        waiter.join();
    }

    static void causeSpan() {
        pause(CAUSE_MS);
    }

    static void closeElsewhere() {
        Span span = Provider.create("waits").probe("awaitSpan").span();
        POOL.execute(() -> {
            causeSpan();
            span.close();
        });
        pause(CAUSE_MS * 3 / 2);
    }

    /** The compiler gives it a bridge method. */
    static final class Handler implements Consumer<Integer> {
        @Override
        public void accept(Integer millis) {
            pause(millis);
        }
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "1");
        awaitPolled();
        causeWriter();
        awaitStages();
        relay();
        pinTheCarrier();
        releaseLate();
        closeElsewhere();
        Consumer<Integer> handler = new Handler();
        for (int i = 0; i < 10; i++) {
            handler.accept(1);
        }
        POOL.shutdown();
    }
}
