package shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.Executors;

/** The desk on the JDK's own server, under /plain. */
public final class OnPlain {
    private OnPlain() {}

    private static void reply(HttpExchange exchange, int status, String body) {
        try {
            PlainServer.reply(exchange, status, body);
        } catch (IOException e) {
            exchange.close();
        }
    }

    public static int start(Desk desk) throws IOException {
        HttpServer server = PlainServer.create(Executors.newFixedThreadPool(4));
        server.createContext("/plain", exchange -> {
            URI uri = exchange.getRequestURI();
            if (uri.getPath().endsWith("/throw")) {
                throw new IOException("as asked");
            }
            desk.handle(uri.getPath(), uri.getQuery(), (status, body) -> reply(exchange, status, body));
        });
        server.start();
        return server.getAddress().getPort();
    }

    public static void main(String[] args) throws IOException {
        System.out.println("servers plain=" + start(new Desk()));
        Service.serve(0);
    }
}
