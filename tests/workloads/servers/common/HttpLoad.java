package shop;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Deque;
import java.util.Locale;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;

/** Load's client for HTTP/1.1. It is small, so that its own work adds little to its times. */
public final class HttpLoad implements Load.Client {
    private static final int TIMEOUT_MS = 60_000;
    /** Servers close a connection that has been idle for 30 s. */
    private static final long LONGEST_IDLE_NS = 20_000_000_000L;

    /** A kept-alive connection. Answers must give their length. */
    public static final class Connection implements AutoCloseable {
        private final Socket socket;
        private final DataInputStream input;
        private long sentAt;

        public Connection(int port) throws IOException {
            socket = new Socket("127.0.0.1", port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(TIMEOUT_MS);
            input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        }

        public void send(String requests) throws IOException {
            byte[] bytes = requests.getBytes(StandardCharsets.ISO_8859_1);
            sentAt = System.nanoTime();
            socket.getOutputStream().write(bytes);
        }

        private String readLine() throws IOException {
            StringBuilder line = new StringBuilder();
            for (byte next; (next = input.readByte()) != '\n';) {
                line.append((char) next);
            }
            return line.toString().trim();
        }

        /** Its time counts from the last send. */
        public Load.Answer receive() throws IOException {
            int status = Integer.parseInt(readLine().split(" ")[1]);
            byte[] body = new byte[0];
            for (String line; !(line = readLine().toLowerCase(Locale.ROOT)).isEmpty();) {
                if (line.startsWith("content-length:")) {
                    body = new byte[Integer.parseInt(line.split(":")[1].trim())];
                }
            }
            input.readFully(body);
            return new Load.Answer(
                    status, System.nanoTime() - sentAt, new String(body, StandardCharsets.UTF_8));
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
    private final int port;

    public HttpLoad(int port) {
        this.port = port;
    }

    public static String request(String target, String traceparent) {
        return "GET " + target + " HTTP/1.1\r\nHost: shop\r\ntraceparent: " + traceparent
                + "\r\n\r\n";
    }

    @Override
    public Load.Answer call(String path, int id) throws IOException {
        Connection kept;
        while ((kept = idle.poll()) != null && System.nanoTime() - kept.sentAt > LONGEST_IDLE_NS) {
            kept.close();
        }
        Connection connection = kept != null ? kept : new Connection(port);
        connection.send(request(path + "?id=" + id, Load.traceparent(id)));
        Load.Answer answer = connection.receive();
        idle.push(connection);
        return answer;
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        Load.run(new HttpLoad(Integer.parseInt(args[0])), args);
    }
}
