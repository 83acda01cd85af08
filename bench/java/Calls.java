import java.util.concurrent.Phaser;
import java.util.function.LongUnaryOperator;

/**
 * Calls THREADS CALLS [leaf|throw]: each thread calls one tiny method CALLS times: one that makes a
 * call itself, a trivial leaf, or one that throws.
 * Prints the nanoseconds that a call took in the second half of the run, once it is compiled.
 */
public final class Calls {
    private static final int BATCH = 1000;
    private static volatile long result;

    static long tiny(long value) {
        return Long.rotateLeft(value, 5) + 7;
    }

    static long leaf(long value) {
        return value * 31 + 7;
    }

    static long fail(long value) {
        throw new IllegalStateException();
    }

    private static long callBatch(long start) {
        long value = start;
        for (int i = 0; i < BATCH; i++) {
            value = tiny(value);
        }
        return value;
    }

    private static long leafBatch(long start) {
        long value = start;
        for (int i = 0; i < BATCH; i++) {
            value = leaf(value);
        }
        return value;
    }

    private static long throwBatch(long start) {
        long value = start;
        for (int i = 0; i < BATCH; i++) {
            try {
                value = fail(value);
            } catch (IllegalStateException e) {
                value++;
            }
        }
        return value;
    }

    private static void runHalves(LongUnaryOperator batch, long batches, Phaser halves) {
        for (int half = 0; half < 2; half++) {
            for (long i = 0; i < batches; i++) {
                result = batch.applyAsLong(i);
            }
            halves.arriveAndAwaitAdvance();
        }
    }

    public static void main(String[] args) {
        int threads = Integer.parseInt(args[0]);
        long batches = Math.max(1, Math.round(Double.parseDouble(args[1]) / BATCH / 2));
        LongUnaryOperator batch = args.length == 2 ? Calls::callBatch
                : args[2].equals("leaf") ? Calls::leafBatch : Calls::throwBatch;
        long[] halfEnds = new long[2];
        Phaser halves = new Phaser(threads) {
            @Override
            protected boolean onAdvance(int half, int parties) {
                halfEnds[half] = System.nanoTime();
                if (half == 1) {
                    System.out.println((double) (halfEnds[1] - halfEnds[0]) / (batches * BATCH));
                }
                return false;
            }
        };
        for (int i = 0; i < threads; i++) {
            new Thread(() -> runHalves(batch, batches, halves)).start();
        }
    }
}
