import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;

/** Has the JVM verify each class under a directory, and prints which fail and how many pass. */
public final class LinkAll {
    private LinkAll() {}

    public static void main(String[] args) throws IOException {
        Path root = Paths.get(args[0]);
        try (Stream<Path> files = Files.walk(root)) {
            long linked = files.map(file -> root.relativize(file).toString())
                    .filter(file -> file.endsWith(".class"))
                    .sorted()
                    .filter(file -> links(file.replaceAll("\\.class$", "").replace('/', '.')))
                    .count();
            System.out.println("linked " + linked);
        }
    }

    private static boolean links(String name) {
        try {
            // Reflection links a class, and so verifies it, without initialising it.
            Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
            return true;
        } catch (NoClassDefFoundError missingOptionalLibrary) {
            return false;
        } catch (ClassNotFoundException | LinkageError e) {
            System.out.println(name + ": " + e);
            return false;
        }
    }
}
