import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executors;

/**
 * Pools' threads wait for a lambda and a proxy until the input ends. An argument makes the JVM
 * number all of these differently.
 */
public class Renumbered {
    static Object proxy(Class<?> type) {
        return Proxy.newProxyInstance(
                Renumbered.class.getClassLoader(), new Class<?>[] {type}, (self, method, args) -> null);
    }

    static void take(Object lock) {
        synchronized (lock) {
            throw new AssertionError("main never lets go");
        }
    }

    static void hold(Queue<Object> locks) throws IOException {
        Object lock = locks.poll();
        if (lock == null) {
            System.exit(System.in.read() + 1);
        }
        synchronized (lock) {
            Executors.newSingleThreadExecutor().execute(() -> take(lock));
            hold(locks);
        }
    }

    public static void main(String[] args) throws IOException {
        Queue<Object> locks = new ArrayDeque<>();
        if (args.length > 0) {
            Runnable other = () -> proxy(Comparable.class);
            other.run();
            locks.add(new StringBuilder());
        }
        Runnable lambda = () -> {};
        locks.add(lambda);
        locks.add(proxy(Runnable.class));
        hold(locks);
    }
}
