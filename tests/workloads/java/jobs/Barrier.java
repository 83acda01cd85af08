package jobs;

import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;

/** Four ranks meet after each step. They have equal totals, but take turns at `remesh`. */
public final class Barrier {
    private static final int RANKS = 4;
    private static final int STEPS = Integer.getInteger("steps", 20);
    private static final CyclicBarrier BARRIER = new CyclicBarrier(RANKS);

    static void stencil() {
        Job.sleep(Job.millis("stencil", 20));
    }

    static void remesh() {
        Job.sleep(Job.millis("remesh", 80));
    }

    static void runRank(int rank) {
        try {
            for (int step = 0; step < STEPS; step++) {
                stencil();
                if (step % RANKS == rank) {
                    remesh();
                }
                BARRIER.await();
            }
        } catch (InterruptedException | BrokenBarrierException e) {
            throw new IllegalStateException(e);
        }
    }

    static void job() throws InterruptedException {
        Thread[] ranks = new Thread[RANKS];
        for (int i = 0; i < RANKS; i++) {
            int rank = i;
            ranks[i] = new Thread(() -> runRank(rank), "rank-" + i);
            ranks[i].start();
        }
        for (Thread rank : ranks) {
            rank.join();
        }
    }

    public static void main(String[] args) throws Exception {
        Job.time(Barrier::job);
    }
}
