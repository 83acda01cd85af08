import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.CountDownLatch;

/** Takes one class through each way that initialisation can go, and has one unloaded. */
public final class Initialisers {
    private static final CountDownLatch INSIDE = new CountDownLatch(1);
    private static final CountDownLatch ASKING = new CountDownLatch(1);

    static final class Fine {
        static final long VALUE = System.nanoTime();
    }

    static final class Bare {}

    static class Broken {
        static final int VALUE = Integer.parseInt("no number");
    }

    static class BadParent {
        static final int VALUE = Integer.parseInt("no number");
    }

    static final class Orphan extends BadParent {}

    static final class Selfish {
        static final Selfish ONE = new Selfish();
    }

    static final class Slow {
        static {
            INSIDE.countDown();
            await(ASKING);
            sleep(300);
        }
    }

    static final class Passing {}

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The JVM reports unloading later, from another thread. The test ends the input once it has. */
    static void awaitEndOfInput() throws java.io.IOException {
        while (System.in.read() >= 0) {
            continue;
        }
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void initialise(String name) {
        try {
            Class.forName("Initialisers$" + name);
        } catch (ClassNotFoundException | LinkageError e) {
            System.out.println(name + ": " + e.getClass().getSimpleName());
        }
    }

    private static WeakReference<Class<?>> loadApart() throws Exception {
        URL[] path = {Initialisers.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            return new WeakReference<>(loader.loadClass("Initialisers$Passing"));
        }
    }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"Fine", "Bare", "Broken", "Broken", "Orphan", "Selfish"}) {
            initialise(name);
        }
        Thread first = new Thread(() -> initialise("Slow"), "first");
        first.start();
        INSIDE.await();
        ASKING.countDown();
        initialise("Slow");
        first.join();
        for (WeakReference<Class<?>> passing = loadApart(); passing.get() != null; ) {
            System.gc();
        }
        awaitEndOfInput();
    }
}
