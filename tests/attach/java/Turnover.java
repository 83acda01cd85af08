import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** Starts threads that end at once, from a line of input that begins with "go" until the next line. */
public final class Turnover {
    private static volatile boolean going;

    private Turnover() {}

    private static void turnOver() {
        while (going) {
            Thread[] threads = new Thread[16];
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> {}, "short");
                threads[i].start();
            }
            for (Thread thread : threads) join(thread);
        }
    }

    private static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    /** The thread is past its end, but cannot go until the next line of input frees its monitor. */
    private static void holdUpAnEnd(BufferedReader input) throws IOException {
        Thread thread = new Thread(() -> {}, "short");
        synchronized (thread) {
            thread.start();
            while (thread.getState() != Thread.State.BLOCKED) Thread.yield();
            System.out.println("hold");
            input.readLine();
        }
        join(thread);
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        List<Thread> makers = new ArrayList<>();
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("hold")) {
                holdUpAnEnd(input);
                line = "release";
            }
            going = line.startsWith("go");
            makers.forEach(Turnover::join);
            makers.clear();
            while (going && makers.size() < 3) makers.add(new Thread(Turnover::turnOver));
            makers.forEach(Thread::start);
            System.out.println(line);
        }
    }
}
