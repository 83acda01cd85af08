import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/** Asks its own server for ever more paths, and prints how many it answered. */
public final class Stranger {
    private static final int PATHS = 2100;

    private Stranger() {}

    /** In letters, since digits would make an id of it. */
    private static String spell(int number) {
        StringBuilder word = new StringBuilder();
        Integer.toString(number).chars().forEach(digit -> word.append((char) (digit - '0' + 'g')));
        return word.toString();
    }

    public static void main(String[] args) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 1);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        int answered = 0;
        for (int i = 0; i < PATHS; i++) {
            try (Socket socket = new Socket("127.0.0.1", server.getAddress().getPort())) {
                String request = "GET /" + spell(i) + " HTTP/1.0\r\n\r\n";
                socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
                BufferedReader reply = new BufferedReader(
                        new InputStreamReader(socket.getInputStream(), StandardCharsets.US_ASCII));
                answered += reply.readLine().contains("204") ? 1 : 0;
            }
        }
        System.out.println(answered);
        server.stop(0);
    }
}
