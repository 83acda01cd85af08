import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Very many writes and reads of one byte. Given a file, it writes to that for ever. */
public final class Bursts {
    private static final int WRITES = 100_000;

    private Bursts() {}

    private static void writeBytes(OutputStream out, long count) throws IOException {
        for (long i = 0; i < count; i++) {
            out.write('.');
        }
    }

    private static void feed(Socket socket) {
        try (OutputStream out = socket.getOutputStream()) {
            writeBytes(out, WRITES);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws IOException {
        try (OutputStream out = new FileOutputStream(args.length > 0 ? args[0] : "bytes")) {
            writeBytes(out, args.length > 0 ? Long.MAX_VALUE : WRITES);
        }
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
                InputStream in = server.accept().getInputStream()) {
            System.out.println("server " + server.getLocalPort());
            System.out.println("client " + client.getLocalPort());
            new Thread(() -> feed(client), "feeder").start();
            while (in.read() >= 0) {
                continue;
            }
        }
    }
}
