import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Two classes are loaded, run and unloaded in an uneven order, and so get the same address. */
public final class Redeploys
{
    static int rounds;

    public static final class Red implements Runnable
    {
        @Override public void run()
        {
            LockSupport.parkNanos(this, 1000);
        }
    }

    public static final class Blue implements Runnable
    {
        @Override public void run()
        {
            LockSupport.parkNanos(this, 1000);
        }
    }

    static void deploy(ExecutorService pool, String name) throws Exception
    {
        URL[] path = {Redeploys.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            pool.submit((Runnable)loader.loadClass(name).getConstructor().newInstance()).get();
        }
    }

    public static void main(String[] args) throws Exception
    {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        // An array has a header, but no fields for the JVM to look up.
        int[] lock = {};
        for (; rounds < 20; rounds++) {
            deploy(pool, Integer.bitCount(rounds) % 2 == 0 ? "Redeploys$Red" : "Redeploys$Blue");
            System.gc();
            LockSupport.parkNanos(lock, 1000);
            synchronized (lock) {
                lock.notify();
            }
        }
        Pools.finish(pool);
    }
}
