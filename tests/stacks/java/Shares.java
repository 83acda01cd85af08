import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.Deflater;

/**
 * Scenes in which a sampler easily gives a method the wrong share. Each runs on threads that are
 * named after it, and prints the percentage of its CPU time that one method has, by the kernel's clock.
 */
public final class Shares {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final long MS = 1_000_000;
    static final Runnable BOTH = Shares::both;
    static volatile long sink;

    interface Scene {
        /** Returns the share. */
        double play() throws Exception;
    }

    static long cpuOf(Runnable work) {
        long start = THREADS.getCurrentThreadCpuTime();
        work.run();
        return THREADS.getCurrentThreadCpuTime() - start;
    }

    /** Repeats a step for that much CPU time, and returns what one step took. */
    static double repeat(long nanoseconds, Runnable step) {
        long steps = 0;
        long spent = 0;
        for (; spent < nanoseconds; steps++) spent += cpuOf(step);
        return (double) spent / steps;
    }

    static long costly(long x) {
        x = x * x + 1; x = x * x + 2; x = x * x + 3; x = x * x + 4; x = x * x + 5; x = x * x + 6;
        x = x * x + 7; x = x * x + 8; x = x * x + 9; x = x * x + 1; x = x * x + 2; x = x * x + 3;
        x = x * x + 4; x = x * x + 5; x = x * x + 6; x = x * x + 7; x = x * x + 8; x = x * x + 9;
        x = x * x + 1; x = x * x + 2; x = x * x + 3; x = x * x + 4; x = x * x + 5; x = x * x + 6;
        x = x * x + 1; x = x * x + 2; x = x * x + 3; x = x * x + 4; x = x * x + 5; x = x * x + 6;
        x = x * x + 7; x = x * x + 8; x = x * x + 9; x = x * x + 1; x = x * x + 2; x = x * x + 3;
        x = x * x + 4; x = x * x + 5; x = x * x + 6; x = x * x + 7; x = x * x + 8; x = x * x + 9;
        x = x * x + 1; x = x * x + 2; x = x * x + 3; x = x * x + 4; x = x * x + 5; x = x * x + 6;
        return x;
    }

    static long cheap(long x) {
        return x ^ (x >>> 7);
    }

    static void both() {
        long x = sink;
        for (int i = 0; i < 4000; i++) x = cheap(costly(x));
        sink = x;
    }

    static void cheapAlone() {
        long x = sink;
        for (int i = 0; i < 4000; i++) x = cheap(x);
        sink = x;
    }

    static double inlined() {
        double rest = repeat(5 * MS, Shares::cheapAlone);
        return 1 - rest / repeat(1500 * MS, BOTH);
    }

    static void copy(byte[] from, byte[] to) {
        for (int i = 0; i < 32; i++) System.arraycopy(from, i, to, 0, from.length - i);
    }

    static double stub() {
        byte[] from = new byte[1 << 18];
        byte[] to = new byte[from.length];
        repeat(500 * MS, () -> copy(from, to));
        return 1;
    }

    static double library() {
        byte[] plain = new byte[1 << 20];
        byte[] packed = new byte[2 << 20];
        new Random(1).nextBytes(plain);
        repeat(400 * MS, () -> {
            Deflater deflater = new Deflater();
            deflater.setInput(plain);
            deflater.finish();
            sink = deflater.deflate(packed);
            deflater.end();
        });
        return 1;
    }

    static void burn(long nanoseconds) {
        repeat(nanoseconds, BOTH);
    }

    static void brief() {
        burn(MS);
    }

    static void steady() {
        burn(200 * MS);
    }

    static ThreadFactory named(String scene) {
        AtomicInteger count = new AtomicInteger();
        return task -> new Thread(task, scene + "-" + count.incrementAndGet());
    }

    static double bursts(ExecutorService pool) throws Exception {
        AtomicLong inBrief = new AtomicLong();
        for (int i = 0; i < 600; i++) pool.submit(() -> inBrief.addAndGet(cpuOf(Shares::brief))).get();
        pool.shutdown();
        return (double) inBrief.get() / (inBrief.get() + cpuOf(Shares::steady));
    }

    static double threadEach() throws InterruptedException {
        AtomicLong inBrief = new AtomicLong();
        ThreadFactory factory = named("new");
        for (int i = 0; i < 600; i++) {
            Thread thread = factory.newThread(() -> inBrief.addAndGet(cpuOf(Shares::brief)));
            thread.start();
            thread.join();
        }
        return (double) inBrief.get() / (inBrief.get() + cpuOf(Shares::steady));
    }

    static void briefOnCarrier() {
        for (int i = 0; i < 2; i++) both();
    }

    static void steadyOnCarrier() {
        for (int i = 0; i < 2 * 1500; i++) both();
    }

    /** A virtual thread has no CPU clock, so the two methods do known amounts of the same work. */
    static double virtual() throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Class<?> type = Class.forName("java.lang.Thread$Builder");
        type.getMethod("name", String.class).invoke(builder, "virtual");
        ThreadFactory factory = (ThreadFactory) type.getMethod("factory").invoke(builder);
        for (int i = 4500; i >= 0; i--) {
            Thread thread = factory.newThread(i > 0 ? Shares::briefOnCarrier : Shares::steadyOnCarrier);
            thread.start();
            thread.join();
        }
        return 0.75;
    }

    static void descend(int left, long nanoseconds) {
        if (left == 0) burn(nanoseconds);
        else descend(left - 1, nanoseconds);
    }

    static void farDown() {
        descend(700, 450 * MS);
    }

    static double deep() {
        long far = cpuOf(Shares::farDown);
        return (double) far / (far + cpuOf(() -> descend(100, 150 * MS)));
    }

    static Scene scene(String name) {
        switch (name) {
            case "inlined": return Shares::inlined;
            case "stub": return Shares::stub;
            case "library": return Shares::library;
            case "pool": return () -> bursts(Executors.newFixedThreadPool(200, named(name)));
            case "new": return Shares::threadEach;
            case "virtual": return Shares::virtual;
            default: return Shares::deep;
        }
    }

    static void play(String name) {
        try {
            System.out.println(name + " " + Math.round(100 * scene(name).play()));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] names) throws InterruptedException {
        byte[] few = new byte[64];
        for (int i = 0; i < 2_000; i++) copy(few, few);
        repeat(20 * MS, Shares::cheapAlone);
        burn(200 * MS);
        for (String name : names) {
            Thread thread = new Thread(() -> play(name), name);
            thread.start();
            thread.join();
        }
    }
}
