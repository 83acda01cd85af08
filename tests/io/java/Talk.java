import java.io.DataInputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/** Asks slow servers in each way that Java has, and prints each one's port. */
public final class Talk {
    static final int ROUNDS = 5;
    static final int QUESTION = 10;
    static final int ANSWER = 300;
    static final InetAddress HOST = InetAddress.getLoopbackAddress();

    interface Work {
        void run() throws Exception;
    }

    static Runnable orDie(Work work) {
        return () -> {
            try {
                work.run();
            } catch (Exception failure) {
                failure.printStackTrace();
                System.exit(1);
            }
        };
    }

    static Thread start(String name, Work work) {
        Thread thread = new Thread(orDie(work), name);
        thread.start();
        return thread;
    }

    static int serve(String name) throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, HOST);
        listener.setSoTimeout(name.equals("timed") ? 60_000 : 0);
        start(name + "-server", () -> {
            try (Socket socket = listener.accept()) {
                for (int i = 0; i < ROUNDS; i++) {
                    new DataInputStream(socket.getInputStream()).readFully(new byte[QUESTION]);
                    Thread.sleep(40);
                    socket.getOutputStream().write(new byte[ANSWER]);
                }
            }
        });
        System.out.println(name + " " + listener.getLocalPort());
        return listener.getLocalPort();
    }

    static void ask(int port, int timeout) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(HOST, port), timeout);
            socket.setSoTimeout(timeout);
            for (int i = 0; i < ROUNDS; i++) {
                socket.getOutputStream().write(new byte[QUESTION]);
                socket.getInputStream().read(new byte[ANSWER]); // waits for the answer
            }
        }
    }

    private static void askWithSelector(int port) throws IOException {
        try (SocketChannel channel = SocketChannel.open(new InetSocketAddress(HOST, port));
             Selector selector = Selector.open()) {
            channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            for (int i = 0; i < ROUNDS; i++) {
                channel.write(ByteBuffer.allocate(QUESTION));
                while (channel.read(ByteBuffer.allocate(ANSWER)) == 0) {
                    selector.select();
                    selector.selectedKeys().clear();
                }
            }
        }
    }

    /** On another loopback address, since UDP may choose the same port as a TCP server has. */
    private static void sendDatagram() throws IOException {
        InetAddress host = InetAddress.getByAddress(new byte[] {127, 0, 0, 2});
        try (DatagramSocket from = new DatagramSocket(0, HOST);
             DatagramSocket to = new DatagramSocket(0, host)) {
            from.send(new DatagramPacket(new byte[33], 33, host, to.getLocalPort()));
            to.receive(new DatagramPacket(new byte[100], 100));
            System.out.println("datagram " + to.getLocalPort());
        }
    }

    public static void main(String[] args) throws IOException {
        InetAddress.getByName("localhost");
        ask(serve("blocking"), 0);
        ask(serve("timed"), 60_000);
        askWithSelector(serve("selector"));
        sendDatagram();
    }
}
