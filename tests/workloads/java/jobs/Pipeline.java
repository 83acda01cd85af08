package jobs;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Items pass three stages. `transform` limits the job, and `write` is close behind. */
public final class Pipeline {
    private static final int ITEMS = Integer.getInteger("items", 100);
    private static final BlockingQueue<Integer> RAW = new ArrayBlockingQueue<>(4);
    private static final BlockingQueue<Integer> DONE = new ArrayBlockingQueue<>(4);

    static void read() {
        Job.sleep(Job.millis("read", 5));
    }

    static void transform() {
        Job.sleep(Job.millis("transform", 20));
    }

    static void write() {
        Job.sleep(Job.millis("write", 17));
    }

    static Void readAll() throws InterruptedException {
        for (int i = 0; i < ITEMS; i++) {
            read();
            RAW.put(i);
        }
        return null;
    }

    static Void transformAll() throws InterruptedException {
        for (int i = 0; i < ITEMS; i++) {
            Integer item = RAW.take();
            transform();
            DONE.put(item);
        }
        return null;
    }

    static Void writeAll() throws InterruptedException {
        for (int i = 0; i < ITEMS; i++) {
            DONE.take();
            write();
        }
        return null;
    }

    static void job() throws InterruptedException {
        ExecutorService stages = Executors.newFixedThreadPool(3);
        stages.submit(Pipeline::readAll);
        stages.submit(Pipeline::transformAll);
        stages.submit(Pipeline::writeAll);
        stages.shutdown();
        stages.awaitTermination(1, TimeUnit.MINUTES);
    }

    public static void main(String[] args) throws Exception {
        Job.time(Pipeline::job);
    }
}
