import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.jrastro.Probe;
import org.jrastro.Provider;

/** Asks a second JVM for squares over loopback, and marks each message at both ends. */
public final class PingPong {
    private static final int ROUNDS = 10;
    private static final Provider SQUARES = Provider.create("squares");
    private static final Probe QUESTION = SQUARES.probe("question");
    private static final Probe ANSWER = SQUARES.probe("answer");

    /** The two ends of a connection mark a message with the same probe and id. */
    private static final class Channel {
        private final DataInputStream in;
        private final DataOutputStream out;

        Channel(Socket socket) throws IOException {
            socket.setTcpNoDelay(true);
            in = new DataInputStream(socket.getInputStream());
            out = new DataOutputStream(socket.getOutputStream());
        }

        void send(Probe probe, int id, long value) throws IOException {
            probe.send(id);
            out.writeLong(value);
        }

        long receive(Probe probe, int id) throws IOException {
            long value = in.readLong();
            probe.receive(id);
            return value;
        }
    }

    /** The second JVM. */
    public static final class Squarer {
        public static void main(String[] args) throws IOException {
            try (Socket socket =
                    new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]))) {
                Channel channel = new Channel(socket);
                for (int round = 1; round <= ROUNDS; round++) {
                    long number = channel.receive(QUESTION, round);
                    channel.send(ANSWER, round, number * number);
                }
            }
        }
    }

    private static Process startSquarer(int port) throws IOException {
        String java = new File(System.getProperty("java.home"), "bin/java").getPath();
        return new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"),
                Squarer.class.getName(), String.valueOf(port)).inheritIO().start();
    }

    private static long sumOfSquares(Channel channel) throws IOException {
        long sum = 0;
        for (int round = 1; round <= ROUNDS; round++) {
            channel.send(QUESTION, round, round);
            sum += channel.receive(ANSWER, round);
        }
        return sum;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            listener.setSoTimeout(60_000);
            Process squarer = startSquarer(listener.getLocalPort());
            try (Socket socket = listener.accept()) {
                System.out.println(sumOfSquares(new Channel(socket)));
            }
            squarer.waitFor();
        }
    }
}
