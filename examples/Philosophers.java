import java.util.concurrent.Phaser;

/** Five philosophers each take the fork on their left, then wait for ever for the other one. */
public final class Philosophers {
    private static final int SEATS = 5;
    private static final Phaser ALL_HOLD_A_FORK = new Phaser(SEATS + 1);

    static final class Fork {}

    public static void main(String[] args) {
        Fork[] forks = new Fork[SEATS];
        for (int i = 0; i < SEATS; i++) {
            forks[i] = new Fork();
        }
        for (int i = 0; i < SEATS; i++) {
            int seat = i;
            Thread philosopher = new Thread(
                    () -> dine(seat, forks[seat], forks[(seat + 1) % SEATS]), "philosopher-" + i);
            // The JVM does not wait for a daemon, so the example ends in spite of its deadlock.
            philosopher.setDaemon(true);
            philosopher.start();
        }
        ALL_HOLD_A_FORK.arriveAndAwaitAdvance();
        Work.pause(1000);
        System.out.println("Nobody has eaten.");
    }

    private static void dine(int seat, Fork left, Fork right) {
        think(seat);
        synchronized (left) {
            ALL_HOLD_A_FORK.arriveAndAwaitAdvance();
            eatWith(right);
        }
    }

    private static void think(int seat) {
        Work.pause(40 * (seat + 1));
    }

    private static void eatWith(Fork right) {
        synchronized (right) {
            System.out.println(Thread.currentThread().getName() + " eats.");
        }
    }
}
