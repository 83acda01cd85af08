import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Runs a round for each line of input, echoes the line, and ends the JVM with the input. */
public final class Rounds {
    /** Some work that has ended by the time it returns. */
    public interface Round {
        void run() throws Exception;
    }

    public static void forEachLine(Round round) throws Exception {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = lines.readLine()) != null;) {
            round.run();
            System.out.println(line);
        }
        System.exit(0);
    }
}
