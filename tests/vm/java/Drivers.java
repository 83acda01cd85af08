import java.util.concurrent.CountDownLatch;

/** One thread waits for a slow initialiser, and two others deadlock, each in one of two. */
public final class Drivers {
    static final CountDownLatch BOTH_INSIDE = new CountDownLatch(2);
    static volatile long waitBegan;

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static final class Source {
        static {
            BOTH_INSIDE.countDown();
            await(BOTH_INSIDE);
            Target.touch();
        }

        static void touch() {}
    }

    static final class Target {
        static {
            BOTH_INSIDE.countDown();
            await(BOTH_INSIDE);
            try {
                Class.forName("Drivers$Source");
            } catch (ClassNotFoundException e) {
                throw new AssertionError(e);
            }
        }

        static void touch() {}
    }

    static final class Table {
        static {
            EARLY.start();
            while (waitBegan == 0) Straggler.pause(1);
            Straggler.pause(400);
        }

        static void touch() {}
    }

    /** Prints how long it waited, in nanoseconds. */
    static void lookUp() {
        waitBegan = System.nanoTime();
        Table.touch();
        System.out.println(System.nanoTime() - waitBegan);
    }

    static final Thread EARLY = new Thread(Drivers::lookUp, "early");

    public static void main(String[] args) throws Exception {
        new Thread(() -> Source.touch(), "input").start();
        new Thread(() -> Target.touch(), "output").start();
        await(BOTH_INSIDE);
        Table.touch();
        EARLY.join();
        System.out.println("stuck");
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
