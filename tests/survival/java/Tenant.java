import java.io.BufferedReader;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Shares a process and a disk with the agent. It obeys each line of its input, and echoes it. */
public final class Tenant {
    static final List<Closeable> descriptors = new ArrayList<>();
    static final List<ByteBuffer> mappings = new ArrayList<>();
    static final Semaphore wake = new Semaphore(0);
    static Thread sleeper;

    /** Is first loaded on request. */
    static final class Newcomer {
        static void outlast(BufferedReader input) throws Exception {
            System.out.println("outlast");
            obeyAll(input);
        }

        static void afterwards() {}
    }

    static void doze() {
        wake.acquireUninterruptibly();
    }

    static void takeAllDescriptors() {
        try {
            while (true) descriptors.add(new FileInputStream("/dev/null"));
        } catch (IOException expected) {
            // That is all of them.
        }
    }

    /** Maps files until only so many mappings are left, as a search engine may. */
    static void takeMappingsBut(int spare) throws IOException {
        int count = Integer.parseInt(Files.readAllLines(Paths.get("/proc/sys/vm/max_map_count")).get(0))
                - Files.readAllLines(Paths.get("/proc/self/maps")).size() - spare;
        try (RandomAccessFile file = new RandomAccessFile("index", "rw")) {
            while (count-- > 0) mappings.add(file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1));
        }
    }

    /** The JVM turns this fault into an error, some time later, in its own handler of SIGBUS. */
    static void touchShortenedFile() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("own", "rw")) {
            ByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            file.setLength(0);
            mapped.put(5000, (byte) 1);
            while (true) Thread.yield();
        } catch (InternalError expected) {
            System.out.println("InternalError");
        }
    }

    static void obeyAll(BufferedReader input) throws Exception {
        for (String line; (line = input.readLine()) != null; System.out.println(line)) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "steps": Work.steps(Integer.parseInt(words[1])); break;
                case "crowd": Survivor.crowd(); break;
                case "outlast": Newcomer.outlast(input); break;
                case "afterwards": Newcomer.afterwards(); break;
                case "doze": sleeper = Survivor.start(Tenant::doze); break;
                case "wake": wake.release(); sleeper.join(); break;
                case "hoard": takeAllDescriptors(); break;
                case "map": takeMappingsBut(Integer.parseInt(words[1])); break;
                case "relent": for (Closeable file : descriptors) file.close(); break;
                case "fault": touchShortenedFile(); break;
                case "write":
                    try (FileOutputStream file = new FileOutputStream(words[1])) {
                        file.write(new byte[32 << 10]);
                    }
                    break;
                default: break;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        obeyAll(new BufferedReader(new InputStreamReader(System.in)));
    }
}
