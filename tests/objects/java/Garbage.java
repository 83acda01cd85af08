import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Scenes in which two lines allocate the same class. Each prints the true bytes of its methods. */
public final class Garbage {
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final List<long[]> HISTORY = new ArrayList<>();
    static volatile Object sink;
    static volatile long number;

    static void decode() {
        sink = new byte[90_000]; // site: decode
    }

    static void label() {
        for (int i = 0; i < 125; i++) {
            for (int k = 0; k < 20; k++) number++;
            sink = new byte[64]; // site: label
        }
    }

    static void scratch() {
        sink = new long[10_000]; // site: scratch
    }

    static void remember() {
        HISTORY.add(new long[1_000]); // site: remember
    }

    @SuppressWarnings("deprecation")
    static long bytesOf(Runnable step) {
        long id = Thread.currentThread().getId();
        long before = THREADS.getThreadAllocatedBytes(id);
        step.run();
        return THREADS.getThreadAllocatedBytes(id) - before;
    }

    /** Few large arrays, and many small ones. All die at once. */
    static void churn() {
        long decoded = 0;
        long labelled = 0;
        for (int i = 0; i < 8_000; i++) {
            decoded += bytesOf(Garbage::decode);
            labelled += bytesOf(Garbage::label);
        }
        System.out.println("decode " + decoded + "\nlabel " + labelled);
    }

    /** One line keeps its arrays until the heap is full. The other makes ten times as many bytes. */
    static void leak() {
        try {
            while (true) {
                scratch();
                remember();
            }
        } catch (OutOfMemoryError e) {
            long kept = HISTORY.size();
            HISTORY.clear();
            System.gc();
            System.out.println("scratch " + kept * 80_016 + "\nremember " + kept * 8_016);
        }
    }

    /** Each thread allocates less than the gap between two samples. */
    static void threadEach() throws InterruptedException {
        long[] labelled = {0};
        for (int i = 0; i < 1_000; i++) {
            Thread thread = new Thread(() -> labelled[0] += bytesOf(Garbage::label));
            thread.start();
            thread.join();
        }
        System.out.println("label " + labelled[0]);
    }

    public static void main(String[] args) throws InterruptedException {
        if (args[0].equals("churn")) churn();
        else if (args[0].equals("leak")) leak();
        else threadEach();
    }
}
