package shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;

/** The JDK's own HTTP server, on a free port. */
public final class PlainServer {
    private static final int BACKLOG = 64;

    /** Does the work of a path, before the answer is sent. */
    public interface Handler {
        void handle(String path) throws InterruptedException, ExecutionException;
    }

    private PlainServer() {}

    public static void reply(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    /** It still needs a context, and to be started. */
    public static HttpServer create(Executor executor) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), BACKLOG);
        server.setExecutor(executor);
        return server;
    }

    /** Serves until the script stops the JVM. */
    public static void serve(Executor executor, Handler handler) throws IOException {
        HttpServer server = create(executor);
        server.createContext("/", exchange -> {
            try {
                handler.handle(exchange.getRequestURI().getPath());
            } catch (InterruptedException | ExecutionException e) {
                throw new IOException(e);
            }
            reply(exchange, 200, "done");
        });
        server.start();
        Service.serve(server.getAddress().getPort());
    }
}
