import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Known amounts of work on files and pipes. */
public final class Disk {
    private static void streams() throws IOException {
        try (FileOutputStream out = new FileOutputStream("stream")) {
            for (int i = 0; i < 100; i++) {
                out.write(new byte[1000]);
                if (i == 50) {
                    startPrograms();
                }
            }
            out.getFD().sync();
        }
        try (FileInputStream in = new FileInputStream("stream")) {
            while (in.read(new byte[4000]) > 0) {
                continue;
            }
        }
    }

    /** A child closes and writes descriptors of its own, under the same numbers. */
    private static void startPrograms() throws IOException {
        new ProcessBuilder("true").start();
        try {
            new ProcessBuilder("./absent").start();
        } catch (IOException expected) {
            System.out.println("no such program");
        }
    }

    private static void channels() throws IOException {
        try (FileChannel file = FileChannel.open(Paths.get("channel"), CREATE, READ, WRITE)) {
            file.write(new ByteBuffer[] {ByteBuffer.allocate(10), ByteBuffer.allocate(20)});
            file.write(ByteBuffer.allocate(70), 30);
            file.force(false);
            file.force(true);
            file.read(ByteBuffer.allocate(25), 5);
        }
        Files.copy(Files.write(Paths.get("original"), new byte[100_000]), Paths.get("copy"));
    }

    private static void pipe() throws IOException {
        Pipe pipe = Pipe.open();
        pipe.sink().write(ByteBuffer.allocate(777));
        pipe.source().read(ByteBuffer.allocate(1000));
    }

    public static void main(String[] args) throws IOException {
        streams();
        channels();
        pipe();
        for (String name : args) {
            Files.write(Paths.get(name), new byte[3]);
        }
    }
}
