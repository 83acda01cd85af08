import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntUnaryOperator;

/** With -Xbatch, has a method compiled and deoptimised, other code unloaded, and a native bound. */
public final class Compiled {
    private static volatile int result;

    /** Its code goes with its loader. */
    public static final class Passing implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            return value * 31 + 7;
        }
    }

    private static int hot(int value) {
        return value < 0 ? Integer.toString(value).length() : value * 3;
    }

    private static void runApart() throws Exception {
        URL[] path = {Compiled.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Object passing = loader.loadClass("Compiled$Passing").getConstructor().newInstance();
            for (int i = 0; i < 30_000; i++) {
                result = ((IntUnaryOperator) passing).applyAsInt(i);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 30_000; i++) {
            result = hot(i);
        }
        System.out.println(hot(-1));
        runApart();
        result = java.lang.reflect.Array.getInt(new int[1], 0);
        for (int i = 0; i < 4; i++) {
            Thread.sleep(100);
            System.gc();
        }
        // JDK 8 reports unloaded code only along with its next compilation.
        for (int i = 0; i < 30_000; i++) {
            result = Integer.reverse(i);
        }
        Initialisers.awaitEndOfInput();
    }
}
