import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A runaway recursion that waits for a socket at each of its last levels. */
public final class Deep {
    static Socket client;
    static int depth;
    static int firstAsking = Integer.MAX_VALUE;

    static void ask() throws IOException {
        client.getOutputStream().write(1);
        client.getInputStream().read();
    }

    static void recurse() throws IOException {
        if (++depth >= firstAsking) ask();
        recurse();
    }

    static void overflowTwice() {
        for (int round = 0; round < 2; round++) {
            try {
                depth = 0;
                recurse();
            } catch (StackOverflowError e) {
                firstAsking = depth - 150;
                System.out.println("overflowed");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static void echoSlowly(Socket peer) {
        try {
            for (int next; (next = peer.getInputStream().read()) >= 0; ) {
                Thread.sleep(2);
                peer.getOutputStream().write(next);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket peer = server.accept();
        client.setTcpNoDelay(true);
        peer.setTcpNoDelay(true);
        Thread echo = new Thread(() -> echoSlowly(peer));
        echo.setDaemon(true);
        echo.start();
        ask();
        Thread deep = new Thread(null, Deep::overflowTwice, "deep", 256 << 10);
        deep.start();
        deep.join();
    }
}
