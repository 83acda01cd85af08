import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Crowd PART N: N threads all play that part. */
public final class Crowd {
    private static final Object GATE = new Scenes.Gate();
    private static final ReentrantLock LOCK = new ReentrantLock();

    private static void keepYielding() {
        for (int left = 2000; left > 0; left--) {
            Thread.yield();
        }
    }

    static void play(String part) throws Exception {
        switch (part) {
            case "monitor":
                Scenes.monitor(GATE).around(() -> Thread.sleep(2));
                break;
            case "yield":
                Scenes.monitor(GATE).around(Crowd::keepYielding);
                break;
            case "wait":
                Scenes.monitor(GATE).around(() -> GATE.wait(50));
                break;
            default:
                LockSupport.parkNanos(1_000_000);
                Scenes.guard(LOCK).around(Thread::yield);
                Thread.sleep(1);
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int left = Integer.parseInt(args[1]); left > 0; left--) {
            threads.add(Cast.start("extra", () -> play(args[0])));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
