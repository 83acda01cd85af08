import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves itself as many requests as its argument says. Each has a hand-over and two queries. */
public class Requests
{
    private static final String[] PATHS = {"orders", "items", "users", "carts"};

    static void answer(HttpExchange exchange, PreparedStatement statement)
    {
        try {
            statement.executeQuery().close();
            statement.executeQuery().close();
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        } catch (IOException | SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static void ask(InetSocketAddress address, int count) throws IOException
    {
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            BufferedReader answers = new BufferedReader(
                new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            for (int i = 1; i <= count; i++) {
                String request =
                    String.format("GET /%s/%d HTTP/1.1\r\ntraceparent: 00-%032x-%016x-01\r\n\r\n",
                                  PATHS[i % PATHS.length], i, i, i);
                socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
                while (!answers.readLine().isEmpty()) {
                    // The answer is all header.
                }
            }
        }
    }

    public static void main(String[] arguments) throws IOException, SQLException
    {
        PreparedStatement statement =
            DriverManager.getConnection("jdbc:h2:mem:").prepareStatement("select 1");
        ExecutorService front = Executors.newFixedThreadPool(2);
        ExecutorService back = Executors.newSingleThreadExecutor();
        HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(front);
        server.createContext("/", exchange -> back.execute(() -> answer(exchange, statement)));
        server.start();
        ask(server.getAddress(), Integer.parseInt(arguments[0]));
        server.stop(1);
        front.shutdown();
        back.shutdown();
    }
}
