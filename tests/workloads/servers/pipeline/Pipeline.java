package shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jrastro.Probe;
import org.jrastro.Provider;
import org.jrastro.Span;

/** Each handler starts a chain of stages and returns. The last stage answers, and closes a span. */
public final class Pipeline
{
    private static final Probe REQUEST = Provider.create("shop").probe("request");
    private static final Executor PARSERS = pool("parser", 2);
    private static final Executor STORES = pool("store", 4);
    private static final Executor WRITERS = pool("writer", 1);
    private static final Catalogue CATALOGUE = new Catalogue();

    private static final class Catalogue
    {
    }

    /** A step that sleeps for its work. */
    private interface Step
    {
        void run() throws InterruptedException;
    }

    private Pipeline()
    {
    }

    private static Executor pool(String name, int size)
    {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(
            size, task -> new Thread(task, name + "-" + count.incrementAndGet()));
    }

    private static int take(Witness witness, Step step)
    {
        witness.step();
        try {
            step.run();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return 1;
    }

    private static void parse() throws InterruptedException
    {
        Thread.sleep(2);
    }

    private static void checkStock() throws InterruptedException
    {
        Thread.sleep(5);
    }

    private static void checkFraud(boolean isSlow) throws InterruptedException
    {
        Thread.sleep(isSlow ? 350 : 3); // cause: fraud
    }

    private static int price(int item)
    {
        synchronized (CATALOGUE) {
            return item;
        }
    }

    private static void reload() throws InterruptedException
    {
        synchronized (CATALOGUE) {
            Thread.sleep(400); // cause: reload
        }
    }

    private static CompletableFuture<Integer> parsed(Witness witness)
    {
        return CompletableFuture.supplyAsync(() -> take(witness, Pipeline::parse), PARSERS);
    }

    private static CompletableFuture<Integer> quote(Witness witness)
    {
        CompletableFuture<Integer> item = parsed(witness);
        return item.thenApplyAsync(Pipeline::price, STORES)
            .thenCombine(item.thenApplyAsync(n -> take(witness, Pipeline::checkStock), STORES),
                         (price, stock) -> take(witness, () -> {}));
    }

    private static CompletableFuture<Integer> retry(Witness witness)
    {
        Executor later = CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS, STORES);
        return parsed(witness).thenApplyAsync(Pipeline::price, later); // cause: back-off
    }

    private static Single<Integer> inBackground(Callable<Integer> work)
    {
        return Single.fromCallable(work).subscribeOn(Schedulers.io());
    }

    private static void order(Witness witness, boolean isSlow, Runnable answer)
    {
        Single.fromCallable(() -> take(witness, Pipeline::parse))
            .subscribeOn(Schedulers.computation())
            .flatMap(item
                     -> Single.zip(inBackground(() -> take(witness, Pipeline::checkStock)),
                                   inBackground(() -> take(witness, () -> checkFraud(isSlow))),
                                   Integer::sum))
            .observeOn(Schedulers.single())
            .subscribe(total -> answer.run());
    }

    private static void answer(HttpExchange exchange, Witness witness, Span span)
    {
        try (span) {
            witness.step();
            PlainServer.reply(exchange, 200, witness.toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void handle(HttpExchange exchange)
    {
        Span span = REQUEST.span();
        Witness witness = new Witness(exchange);
        Runnable answer = () -> answer(exchange, witness, span);
        switch (exchange.getRequestURI().getPath()) {
            case "/reload" -> CompletableFuture
                    .supplyAsync(() -> take(witness, Pipeline::reload), STORES)
                    .thenRunAsync(answer, WRITERS);
            case "/retry" -> retry(witness).thenRunAsync(answer, WRITERS);
            case "/rx" -> order(witness, false, answer);
            case "/rx-slow" -> order(witness, true, answer);
            case "/warm" -> quote(witness).thenRun(() -> order(witness, false, answer));
            default -> quote(witness).thenRunAsync(answer, WRITERS);
        }
    }

    public static void main(String[] args) throws IOException {
        HttpServer server = PlainServer.create(null);
        server.createContext("/", Pipeline::handle);
        server.start();
        Service.serve(server.getAddress().getPort());
    }
}
