import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;

/** Prints the least time, in nanoseconds, of a one-byte operation on a pipe or a socket. */
public final class Operations {
    private static final int BATCH = 1000;

    private static double least(WritableByteChannel out, ReadableByteChannel in, int count)
            throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1);
        long best = Long.MAX_VALUE;
        for (int done = 0; done < count; done += 2 * BATCH) {
            long start = System.nanoTime();
            for (int i = 0; i < BATCH; i++) {
                buffer.clear();
                out.write(buffer);
                buffer.clear();
                in.read(buffer);
            }
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / (2.0 * BATCH);
    }

    public static void main(String[] args) throws IOException {
        int count = Integer.parseInt(args[1]);
        if (args[0].equals("pipe")) {
            Pipe pipe = Pipe.open();
            System.out.println(least(pipe.sink(), pipe.source(), count));
            return;
        }
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(anyPort);
             ByteChannel out = SocketChannel.open(listener.getLocalAddress());
             ByteChannel in = listener.accept()) {
            System.out.println(least(out, in, count));
        }
    }
}
