import java.io.File;
import java.io.IOException;

/** Subject CALLS [ACTION ARGUMENT]: calls step, then exits, waits for a file, or copies a byte. */
public final class Subject {
    private static int steps;

    static void step() {
        steps++;
    }

    static void awaitFile(File file) throws IOException, InterruptedException {
        new File("ready").createNewFile();
        while (!file.exists()) {
            Thread.sleep(10);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            step();
        }
        switch (args.length > 1 ? args[1] : "") {
        case "exit":
            System.exit(Integer.parseInt(args[2]));
            break;
        case "await":
            awaitFile(new File(args[2]));
            break;
        case "echo":
            System.out.println((char) System.in.read() + System.getProperty(args[2]));
            break;
        default:
            break;
        }
        System.out.println(steps + " steps");
    }
}
