import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A server and its clients, for ever. One request in 4 s is slow. It prints how many it has served. */
public final class Traffic {
    static final AtomicLong SERVED = new AtomicLong();

    static void get(URL url) {
        try {
            ((HttpURLConnection) url.openConnection()).getInputStream().close();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            if (exchange.getRequestURI().getPath().equals("/slow")) Desk.pause(400);
            Thread.currentThread().setName("worker " + SERVED.incrementAndGet());
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        URI root = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        URL page = root.resolve("/page").toURL();
        for (int i = 0; i < 2; i++) {
            Desk.start("client-" + i, () -> {
                for (; ; Desk.pause(1)) get(page);
            });
        }
        for (; ; Desk.pause(3600)) {
            get(root.resolve("/slow").toURL());
            System.out.println(SERVED);
        }
    }
}
