import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** Unmaps a file by closing its Arena while another thread reads it, as often as it is told. */
public final class Closing {
    private static volatile long sink;

    private static void readUntilClosed(MemorySegment segment, CountDownLatch reading) {
        long[] copy = new long[4];
        try {
            while (true) {
                sink = segment.get(ValueLayout.JAVA_LONG, 8);
                MemorySegment.copy(segment, ValueLayout.JAVA_LONG, 0, copy, 0, copy.length);
                reading.countDown();
            }
        } catch (IllegalStateException closed) {
            sink = 0;
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (FileChannel file = FileChannel.open(Files.write(Path.of("mapped"), new byte[4096]))) {
            for (int left = Integer.parseInt(args[0]); left > 0; left--) {
                Arena arena = Arena.ofShared();
                MemorySegment segment = file.map(FileChannel.MapMode.READ_ONLY, 0, 4096, arena);
                CountDownLatch reading = new CountDownLatch(100);
                Thread reader = Thread.ofPlatform().start(() -> readUntilClosed(segment, reading));
                reading.await();
                arena.close();
                reader.join();
            }
        }
        System.out.println("survived");
    }
}
