import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Reads a truncated mapping from compiled code. The InternalError comes then or soon after. */
public final class Faulting {
    private static volatile int sink;

    static int read(ByteBuffer buffer) {
        return buffer.getInt(4096);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        int errors = 0;
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            for (int round = 0; round < 10; round++) {
                file.setLength(8192);
                for (int i = 0; i < 20_000; i++) {
                    sink = read(buffer);
                }
                file.setLength(0);
                try {
                    sink = read(buffer);
                    Thread.sleep(1);
                    sink = new File("absent").exists() ? 1 : 0;
                    Thread.yield();
                } catch (InternalError expected) {
                    errors++;
                }
            }
        }
        System.out.println(errors + " errors");
    }
}
