import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;

/** What the programs here share. */
public final class Console {
    public interface Command {
        Object obey(String verb, String operand) throws Exception;
    }

    /** Answers each line of input with "= ANSWER", then echoes it. */
    public static void serve(Command command) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            System.out.println("= " + command.obey(words[0], words[1]));
            System.out.println(line);
        }
    }

    static byte[] classFile(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream input = Console.class.getResourceAsStream(name + ".class")) {
            for (int next; (next = input.read()) >= 0; ) bytes.write(next);
        }
        return bytes.toByteArray();
    }
}
