import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Semaphore;

/** Obeys the lines of its input, and echoes each when it is done. */
public final class Server {
    static final class Apples {
        static void pick() {}
    }

    static final class Pears {
        static void pick() {}
    }

    /** Its calls outlast a recording: one inside its frames, one just before its entry probe. */
    static final class Sleeper {
        static final Semaphore ALARM = new Semaphore(0);

        static void sink(int depth) {
            if (depth == 0) ALARM.acquireUninterruptibly();
            else sink(depth - 1);
            Pears.pick();
        }

        static synchronized void queue() {
            Pears.pick();
        }
    }

    static Thread start(Runnable task, Thread.State awaited) {
        Thread thread = new Thread(task);
        thread.start();
        while (thread.getState() != awaited) Thread.yield();
        return thread;
    }

    static void linger(BufferedReader input) throws IOException, InterruptedException {
        Thread deep = start(() -> Sleeper.sink(4), Thread.State.WAITING);
        Thread late;
        synchronized (Sleeper.class) {
            late = start(Sleeper::queue, Thread.State.BLOCKED);
            System.out.println("linger");
            input.readLine();
        }
        Sleeper.ALARM.release();
        deep.join();
        late.join();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("linger")) {
                linger(input);
                line = "wake";
            }
            for (int i = 0; i < 20000 && line.startsWith("pick"); i++) {
                Apples.pick();
                Pears.pick();
            }
            System.out.println(line);
        }
    }
}
