import java.util.ArrayList;
import java.util.List;

/**
 * Tally THREADS CALLS [KIND]: each thread makes CALLS calls of outer, and twice as many of leaf.
 * Given a kind of thread, platform or virtual, it then waits to be killed.
 */
public final class Tally {
    private static volatile long sink;

    static long leaf(long value) {
        return value * 31 + 7;
    }

    static long outer(long value) {
        return leaf(leaf(value));
    }

    static void work(int calls) {
        long value = 0;
        for (int i = 0; i < calls; i++) {
            value = outer(value);
            if (i % 5000 == 0) {
                Thread.yield();
            }
        }
        sink = value;
    }

    private static Thread start(Runnable task, boolean virtual) throws ReflectiveOperationException {
        if (virtual) {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                    .invoke(null, task);
        }
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        int calls = Integer.parseInt(args[1]);
        List<Thread> threads = new ArrayList<>();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            threads.add(start(() -> work(calls), args[args.length - 1].equals("virtual")));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("finished");
        if (args.length > 2) {
            Thread.currentThread().join();
        }
    }
}
