import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Throwing SCENE: exceptions in numbers known in advance. */
public final class Throwing {
    static final class Shared extends RuntimeException {
        private static final long serialVersionUID = 1;

        Shared() {
            super(null, null, false, false);
        }
    }

    private static final Shared SHARED = new Shared();
    private static int cleanups;

    static void origin() {
        throw new IllegalStateException();
    }

    static void cleanUp() {
        try {
            throw new UnsupportedOperationException();
        } catch (UnsupportedOperationException expected) {
            cleanups++;
        }
    }

    static void passOn() {
        try {
            origin();
        } finally {
            cleanUp();
        }
    }

    static void wrap() {
        try {
            passOn();
        } catch (IllegalStateException cause) {
            throw new IllegalArgumentException(cause);
        }
    }

    static int divide(int by) {
        return 1 / by;
    }

    static int length(int[] array) {
        return array.length;
    }

    static void throwShared() {
        throw SHARED;
    }

    static void parse() {
        Integer.parseInt("x");
    }

    static void repeat(int times, Runnable action) {
        for (int i = 0; i < times; i++) {
            try {
                action.run();
            } catch (RuntimeException | StackOverflowError | OutOfMemoryError expected) {
                continue;
            }
        }
    }

    static void counted() {
        repeat(10, Throwing::wrap);
        repeat(20, () -> divide(0));
        repeat(30, Throwing::throwShared);
        repeat(40, Throwing::parse);
        for (int i = 0; i < 50; i++) {
            new FutureTask<Void>(Throwing::origin, null).run();
        }
        // Enough for compiled code to start throwing one shared object.
        repeat(100_000, () -> length(null));
    }

    static void overflow() {
        overflow();
    }

    static void exhaust() {
        List<long[]> hoard = new ArrayList<>();
        while (true) {
            hoard.add(new long[1000]);
        }
    }

    static WeakReference<Throwable> catchOne() {
        try {
            origin();
            return null;
        } catch (IllegalStateException caught) {
            return new WeakReference<>(caught);
        }
    }

    static void limits() {
        repeat(5, Throwing::overflow);
        repeat(8, Throwing::exhaust);
        WeakReference<Throwable> last = catchOne();
        System.gc();
        System.out.println(last.get() == null ? "collected" : "kept");
    }

    public static void main(String[] args) {
        if (args[0].equals("counted")) {
            counted();
        } else {
            limits();
        }
    }
}
