import java.io.FileOutputStream;
import java.io.IOException;

/** Writes ten bytes, loads the library that its argument names, and writes ninety more. */
public final class Displaced {
    private Displaced() {}

    public static void main(String[] args) throws IOException {
        try (FileOutputStream out = new FileOutputStream("data")) {
            for (int i = 0; i < 100; i++) {
                if (i == 10) {
                    System.load(args[0]);
                }
                out.write(i);
            }
        }
    }
}
