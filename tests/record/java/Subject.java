import java.io.File;
import java.io.IOException;

/**
 * Subject CALLS [ACTION ARGUMENT]: calls step, then exits, waits, copies a byte or starts a JVM.
 */
public final class Subject
{
    private static int steps;

    static void step()
    {
        steps++;
    }

    static void awaitFile(File file) throws IOException, InterruptedException
    {
        new File("ready").createNewFile();
        while (!file.exists()) {
            Thread.sleep(10);
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException
    {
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
            System.out.println((char)System.in.read() + System.getProperty(args[2]));
            break;
        case "spawn":
            String classes = System.getProperty("java.class.path");
            new ProcessBuilder("java", "-cp", classes, "Subject", args[2]).start().waitFor();
            break;
        default:
            break;
        }
        System.out.println(steps + " steps");
    }
}
