import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;

/** Keeps compiling a class, running it and unloading it, so that its code's addresses are reused. */
public final class Recompiled {
    /** The class that comes and goes. */
    public static final class Guest {
        static long inner(long x) {
            return x * 31 + (x >>> 7) + 1;
        }

        public static long outer(long x) {
            for (int i = 0; i < 20_000; i++) x = inner(x);
            return x;
        }
    }

    public static void main(String[] args) throws Exception {
        URL[] path = {Recompiled.class.getProtectionDomain().getCodeSource().getLocation()};
        long sum = 0;
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                Method outer = loader.loadClass("Recompiled$Guest").getMethod("outer", long.class);
                for (long i = 0; i < 100; i++) sum += (Long) outer.invoke(null, i);
            }
            if (round % 10 == 0) System.gc();
        }
        System.out.println(sum);
    }
}
