import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads that park, contend and throw until the input ends; then checks their sums. */
public final class Swarm {
    static final LongAdder ROUNDS = new LongAdder();
    static volatile boolean open = true;
    static long tally;

    static synchronized void count() {
        if (++tally % 10 == 0) throw new IllegalStateException();
    }

    static void round() {
        try {
            count();
        } catch (IllegalStateException e) {
            LockSupport.parkNanos(5_000_000);
        }
        ROUNDS.increment();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Thread[] swarm = new Thread[20];
        for (int i = 0; i < swarm.length; i++) {
            swarm[i] = Thread.ofVirtual().name("bee").start(() -> {
                while (open) round();
            });
        }
        System.out.println("ready");
        open = System.in.read() >= 0;
        for (Thread bee : swarm) bee.join();
        System.out.println("off by " + (tally - ROUNDS.sum()));
    }
}
