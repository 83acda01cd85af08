import java.nio.file.Files;
import java.nio.file.Paths;

/** Runs Busy in a loader that delegates only java.*, and that does not name what it defines. */
public final class Isolated extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("java.")) throw new ClassNotFoundException(name);
        return super.loadClass(name, resolve);
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(args[0]));
        Class<?> busy = new Isolated().defineClass(null, bytes, 0, bytes.length);
        busy.getMethod("main", String[].class).invoke(null, (Object) new String[] {"calls"});
    }
}
