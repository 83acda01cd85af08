import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CountDownLatch;
import org.jrastro.Probe;
import org.jrastro.Provider;
import org.jrastro.Span;

/** One thread is busy, and one has little to do. It obeys each line of its input, and echoes it. */
public final class Desk {
    static final Probe ORDER = Provider.create("desk").probe("order");

    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void serve(int milliseconds) {
        pause(milliseconds);
    }

    static void quick() {}

    static void seldom() {}

    static void start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void lockBoth(Object first, Object second, CountDownLatch both) {
        synchronized (first) {
            both.countDown();
            while (both.getCount() > 0) pause(1);
            synchronized (second) {
                quick();
            }
        }
    }

    static void deadlock() {
        Object a = new Object();
        Object b = new Object();
        CountDownLatch both = new CountDownLatch(2);
        start("left", () -> lockBoth(a, b, both));
        start("right", () -> lockBoth(b, a, both));
    }

    static void obey(String order, int number) {
        switch (order) {
            case "serve": serve(number); break;
            case "hang": start("hung", () -> serve(Integer.MAX_VALUE)); break;
            case "rest": pause(number); break;
            case "deadlock": deadlock(); break;
            case "order":
                Span span = ORDER.span();
                pause(number);
                span.close();
                break;
            default: break;
        }
    }

    public static void main(String[] args) throws Exception {
        start("busy", () -> {
            for (; ; pause(2)) {
                for (int i = 0; i < 200; i++) quick();
            }
        });
        start("quiet", () -> {
            for (; ; pause(20)) seldom();
        });
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; System.out.println(line)) {
            String[] words = line.split(" ");
            obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
        }
    }
}
