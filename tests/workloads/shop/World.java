package shop;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What surrounds the shop, and is not traced: its supplier and its customers. Prints the supplier's
 * port, and reads the shop's. Arguments: how many requests, and one in how many is slow.
 */
public final class World {
    private static final List<String> SLOW = List.of("report", "export", "quote", "pay", "debug");
    private static final int CUSTOMERS = 4;
    private static final int PAUSE_MS = 10;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger sent = new AtomicInteger();
    private final Map<String, Long> slowestMs = new ConcurrentSkipListMap<>();
    private final Queue<Long> timesNs = new ConcurrentLinkedQueue<>();
    private final int requests;
    private final int slowEvery;

    private World(int requests, int slowEvery) {
        this.requests = requests;
        this.slowEvery = slowEvery;
    }

    /** Answers each byte after that many milliseconds. */
    private static Void supply(Socket socket) throws IOException, InterruptedException {
        socket.setTcpNoDelay(true);
        for (int delay; (delay = socket.getInputStream().read()) >= 0;) {
            Thread.sleep(delay);
            socket.getOutputStream().write(delay);
        }
        return null;
    }

    private Void accept(ServerSocket supplier) throws IOException {
        while (true) {
            Socket socket = supplier.accept();
            threads.submit(() -> supply(socket));
        }
    }

    private Void browse(String port) throws IOException, InterruptedException {
        for (int number; (number = sent.incrementAndGet()) <= requests;) {
            String kind = number % slowEvery == slowEvery / 2
                    ? SLOW.get(number / slowEvery % SLOW.size())
                    : "item";
            URI uri = URI.create("http://127.0.0.1:" + port + "/" + number + "?kind=" + kind);
            long start = System.nanoTime();
            try (InputStream reply = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                Long.parseLong(new String(reply.readAllBytes(), StandardCharsets.UTF_8));
            }
            long nanos = System.nanoTime() - start;
            timesNs.add(nanos);
            slowestMs.merge(kind, nanos / 1_000_000, Math::max);
            Thread.sleep(PAUSE_MS);
        }
        return null;
    }

    private void run() throws IOException, InterruptedException, ExecutionException {
        ServerSocket supplier = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
        threads.submit(() -> accept(supplier));
        System.out.println("port " + supplier.getLocalPort());
        BufferedReader script =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        String port = script.readLine();
        if (port == null) {
            return;
        }
        Callable<Void> customer = () -> browse(port);
        for (Future<Void> visit : threads.invokeAll(Collections.nCopies(CUSTOMERS, customer))) {
            visit.get();
        }
        System.out.println("slowest_ms " + slowestMs);
        System.out.println("times_ns " + timesNs);
    }

    public static void main(String[] args) throws InterruptedException {
        try {
            new World(Integer.parseInt(args[0]), Integer.parseInt(args[1])).run();
        } catch (IOException | ExecutionException e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }
}
