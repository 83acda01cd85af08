import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** Prints how each of several operations fails. */
public final class Mishaps {
    private static void attempt(String name, Talk.Work work) {
        try {
            work.run();
            System.out.println(name + " went well");
        } catch (Exception failure) {
            System.out.println(name + " " + failure);
        }
    }

    /** The outcome is the same if the action comes before the read has begun. */
    private static void disturb(String name, Talk.Work read, Talk.Work action) throws Exception {
        Thread other = Talk.start("disturber", () -> {
            Thread.sleep(50);
            action.run();
        });
        try {
            read.run();
        } catch (java.io.IOException failure) {
            System.out.println(name + " " + failure.getClass() + " " + Thread.interrupted());
        }
        other.join();
    }

    public static void main(String[] args) throws Exception {
        attempt("full", () -> new FileOutputStream("/dev/full").write(1));
        attempt("absent", () -> new FileInputStream("absent").read());

        ServerSocket listener = new ServerSocket(0, 10, Talk.HOST);
        InetSocketAddress address = new InetSocketAddress(Talk.HOST, listener.getLocalPort());
        Socket reset = new Socket(Talk.HOST, address.getPort());
        Socket other = listener.accept();
        reset.setSoTimeout(30);
        attempt("timeout", () -> reset.getInputStream().read());
        other.setSoLinger(true, 0);
        other.close();
        reset.setSoTimeout(0);
        attempt("reset", () -> reset.getInputStream().read());

        Socket closed = new Socket(Talk.HOST, address.getPort());
        disturb("closed", () -> closed.getInputStream().read(), closed::close);
        SocketChannel channel = SocketChannel.open(address);
        disturb("interrupted", () -> channel.read(ByteBuffer.allocate(1)),
                Thread.currentThread()::interrupt);

        // It holds a port on which nothing listens.
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(Talk.HOST, 0));
            attempt("refused", () -> new Socket().connect(deaf.getLocalSocketAddress(), 60_000));
        }
    }
}
