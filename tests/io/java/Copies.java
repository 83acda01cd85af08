import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;

/** Copies that the kernel makes, and datagram sockets that change their peer. Prints the ports. */
public final class Copies {
    private static final int BYTES = 1000;
    private static final InetAddress HOST = InetAddress.getLoopbackAddress();

    private Copies() {}

    private static void sendFile(Path file) throws IOException {
        try (ServerSocketChannel server =
                        ServerSocketChannel.open().bind(new InetSocketAddress(HOST, 0));
                SocketChannel out = SocketChannel.open(server.getLocalAddress());
                SocketChannel in = server.accept();
                FileChannel from = FileChannel.open(file)) {
            System.out.println("file " + server.socket().getLocalPort());
            for (int i = 0; i < 100; i++) {
                from.transferTo(0, BYTES, out);
                for (ByteBuffer buffer = ByteBuffer.allocate(BYTES); buffer.hasRemaining();) {
                    in.read(buffer);
                }
            }
        }
    }

    /** The kernel refuses to copy to a file that is open for appending. */
    private static void append(Path file) throws IOException {
        try (FileChannel from = FileChannel.open(file);
                FileChannel to = FileChannel.open(Paths.get("appended"), StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND)) {
            from.transferTo(0, BYTES, to);
        }
    }

    private static void changePeer() throws IOException {
        try (DatagramSocket first = new DatagramSocket(0, HOST);
                DatagramSocket second = new DatagramSocket(0, HOST);
                DatagramSocket socket = new DatagramSocket(0, HOST);
                DatagramChannel channel = DatagramChannel.open()) {
            System.out.println("first " + first.getLocalPort());
            System.out.println("second " + second.getLocalPort());
            for (DatagramSocket peer : new DatagramSocket[] {first, second, second}) {
                socket.connect(peer.getLocalSocketAddress());
                socket.send(new DatagramPacket(new byte[1], 1));
                socket.disconnect();
                channel.connect(peer.getLocalSocketAddress());
                channel.write(ByteBuffer.allocate(10));
                channel.disconnect();
            }
        }
    }

    public static void main(String[] args) throws IOException {
        Path file = Files.write(Paths.get("original"), new byte[BYTES]);
        sendFile(file);
        append(file);
        Files.copy(file, Paths.get("copy"));
        changePeer();
    }
}
