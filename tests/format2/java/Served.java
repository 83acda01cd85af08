import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

/** The program behind served.d. It asks itself for twenty orders, in 27 bytes each. */
public class Served {
    public static void main(String[] arguments) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        try (SocketChannel socket = SocketChannel.open(server.getAddress()); Selector selector = Selector.open()) {
            socket.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            for (int id = 10; id < 30; id++) {
                socket.write(StandardCharsets.UTF_8.encode("GET /orders/" + id + " HTTP/1.1\r\n\r\n"));
                do {
                    selector.selectedKeys().clear();
                    selector.select();
                } while (socket.read(ByteBuffer.allocate(1024)) == 0);
            }
        }
        server.stop(1);
    }
}
