package shop;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** A virtual thread for each request, on two carriers. */
public final class Loom {
    private static final Semaphore PARTNER = new Semaphore(2, true);

    private Loom() {}

    /** Nobody else wants the monitor, but before JDK 24 it pins the carrier. */
    private static void legacy() throws InterruptedException {
        synchronized (new StringBuilder()) {
            Thread.sleep(400); // cause: legacy
        }
    }

    private static void callPartner() throws InterruptedException {
        PARTNER.acquire(); // cause: permit
        try {
            Thread.sleep(150); // cause: partner
        } finally {
            PARTNER.release();
        }
    }

    private static Void user() throws InterruptedException {
        Thread.sleep(200);
        return null;
    }

    private static Void reviews() throws InterruptedException {
        Thread.sleep(330); // cause: reviews
        return null;
    }

    private static Void stock() throws InterruptedException {
        Thread.sleep(20);
        return null;
    }

    private static void fanOut() throws InterruptedException, ExecutionException {
        List<Callable<Void>> branches = List.of(Loom::user, Loom::reviews, Loom::stock);
        try (ExecutorService scope = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Future<Void> branch : scope.invokeAll(branches)) {
                branch.get();
            }
        }
    }

    private static void handle(String path) throws InterruptedException, ExecutionException {
        switch (path) {
            case "/legacy" -> legacy();
            case "/partner" -> callPartner();
            case "/fanout" -> fanOut();
            default -> Thread.sleep(2);
        }
    }

    public static void main(String[] args) throws IOException {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        PlainServer.serve(Executors.newVirtualThreadPerTaskExecutor(), Loom::handle);
    }
}
