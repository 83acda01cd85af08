import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/** The scenes of Mixed. None has a result that depends on timing. */
public final class Scenes {
    static final class Account {
        final ReentrantLock lock = new ReentrantLock();
        long underMonitor;
        long underLock;

        synchronized void addUnderMonitor(long amount) throws InterruptedException {
            long before = underMonitor;
            Thread.yield();
            underMonitor = before + amount;
            notifyAll();
            if (amount % 8 == 0) wait(1);
        }

        void addUnderLock(long amount) {
            lock.lock();
            try {
                long before = underLock;
                LockSupport.parkNanos(amount);
                underLock = before + amount;
            } finally {
                lock.unlock();
            }
        }
    }

    public static final class Plugin implements LongUnaryOperator {
        static final long[] FACTORS = {3, 5, 7};

        @Override
        public long applyAsLong(long number) {
            return number * FACTORS[(int) (number % 3)];
        }
    }

    static final class Loader extends ClassLoader {
        LongUnaryOperator plugIn(byte[] file) throws ReflectiveOperationException {
            return (LongUnaryOperator) defineClass(null, file, 0, file.length).getConstructor().newInstance();
        }
    }

    static final class Swapped {
        static String text() {
            return "0000";
        }
    }

    static String lastSwapped = Swapped.text();
    static int loads;

    static byte[] classFile(Class<?> type) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream input = type.getResourceAsStream(type.getName() + ".class")) {
            for (int next; (next = input.read()) >= 0; ) bytes.write(next);
        }
        return bytes.toByteArray();
    }

    static Thread platform(Runnable task) {
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    /** A platform thread, on a JDK that has no others. */
    static Thread virtual(Runnable task) {
        try {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } catch (ReflectiveOperationException e) {
            return platform(task);
        }
    }

    static long visit(Account account, Random random) throws InterruptedException {
        for (int i = 0; i < 4; i++) {
            account.addUnderMonitor(random.nextInt(1000));
            account.addUnderLock(random.nextInt(1000));
        }
        Thread.currentThread().setName("visitor " + random.nextInt(4));
        Thread.sleep(random.nextInt(2));
        return unwind(random.nextInt(20));
    }

    static Object crowd(Random random, Function<Runnable, Thread> starter, int size) throws Exception {
        Account account = new Account();
        List<FutureTask<Long>> visits = new ArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            Random own = new Random(random.nextLong());
            visits.add(new FutureTask<>(() -> visit(account, own)));
            threads.add(starter.apply(visits.get(i)));
        }
        long sum = 0;
        for (Thread thread : threads) thread.join();
        for (FutureTask<Long> visit : visits) sum += visit.get();
        return sum + " " + account.underMonitor + " " + account.underLock;
    }

    /** Bytes go through a socket to a virtual thread, which passes them on through a pipe. */
    static Object relay(Random random) throws Exception {
        byte[] bytes = new byte[1 + random.nextInt(4000)];
        random.nextBytes(bytes);
        Pipe pipe = Pipe.open();
        InetAddress host = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = new ServerSocket(0, 1, host);
             InputStream result = Channels.newInputStream(pipe.source())) {
            FutureTask<Object> relay = new FutureTask<>(() -> {
                try (Socket socket = listener.accept();
                     OutputStream sink = Channels.newOutputStream(pipe.sink())) {
                    socket.setSoTimeout(600_000);
                    byte[] part = new byte[500];
                    for (int size; (size = socket.getInputStream().read(part)) > 0;) sink.write(part, 0, size);
                }
                return null;
            });
            virtual(relay);
            try (Socket socket = new Socket(host, listener.getLocalPort())) {
                socket.getOutputStream().write(bytes);
            }
            byte[] received = new byte[bytes.length];
            new DataInputStream(result).readFully(received);
            relay.get();
            return Arrays.hashCode(received);
        }
    }

    static Object handOver(Random random) throws Exception {
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        FutureTask<Long> consumer = new FutureTask<>(() -> {
            long digest = 0;
            try {
                for (; ; ) digest = 31 * digest + queue.take();
            } catch (InterruptedException end) {
                return digest;
            }
        });
        Thread thread = virtual(consumer);
        for (int i = 0; i < 10; i++) queue.put(random.nextInt());
        thread.interrupt();
        return consumer.get();
    }

    /** A pool sheds tasks that hold 4 MiB in all. Whoever kept them alive would soon fill the heap. */
    static Object discard(Random random) throws InterruptedException {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(2), random.nextBoolean()
                        ? new ThreadPoolExecutor.DiscardPolicy()
                        : new ThreadPoolExecutor.DiscardOldestPolicy());
        Semaphore gate = new Semaphore(0);
        AtomicLong sum = new AtomicLong();
        pool.execute(gate::acquireUninterruptibly);
        for (int i = 0; i < 64; i++) {
            byte[] load = new byte[(64 << 10) + i];
            pool.execute(() -> sum.addAndGet(load.length));
        }
        gate.release();
        pool.shutdown();
        return pool.awaitTermination(1, TimeUnit.HOURS) + " " + sum;
    }

    static void fall(int depth, int[] passed) {
        try {
            if (depth == 0) throw new IllegalArgumentException();
            fall(depth - 1, passed);
        } finally {
            passed[0]++;
        }
    }

    static long unwind(int depth) {
        int[] passed = {0};
        try {
            fall(depth, passed);
            return -1;
        } catch (IllegalArgumentException e) {
            return passed[0];
        }
    }

    static int overflow(Object lock) {
        synchronized (lock) {
            return overflow(lock) + new int[1].length;
        }
    }

    static Object exceptions(Random random) throws Exception {
        FutureTask<String> deep = new FutureTask<>(() -> {
            Object lock = new Object();
            try {
                return "returned " + overflow(lock);
            } catch (StackOverflowError e) {
                return "overflowed " + Thread.holdsLock(lock);
            }
        });
        new Thread(null, deep, "deep", 256 << 10).start();
        return unwind(random.nextInt(200)) + " " + deep.get();
    }

    static Object loading(Random random) throws Exception {
        long number = random.nextInt(1000);
        for (int i = 0; i < 4; i++)
            number = new Loader().plugIn(classFile(Plugin.class)).applyAsLong(number);
        if (++loads % 16 == 0) System.gc();
        return number;
    }

    static Object redefinition(Random random) throws Exception {
        boolean stayed = Swapped.text().equals(lastSwapped);
        lastSwapped = Integer.toString(1000 + random.nextInt(9000));
        String file = new String(classFile(Swapped.class), ISO_8859_1).replace("0000", lastSwapped);
        int error = Meddler.redefine(Swapped.class, file.getBytes(ISO_8859_1));
        Thread.sleep(random.nextInt(100));
        return stayed + " " + error + " " + Swapped.text();
    }

    static int step(int number) {
        return new int[] {number}[0] + new Object[0].length;
    }

    /** Returns a thread that is spinning in calls, and has nothing more to link. */
    static Thread spinner(AtomicBoolean done, Throwable[] end) throws InterruptedException {
        AtomicBoolean inLoop = new AtomicBoolean();
        Thread thread = platform(() -> {
            try {
                for (int i = 0; !done.get(); i++) {
                    step(i);
                    inLoop.set(true);
                }
            } catch (Throwable thrown) {
                end[0] = thrown;
            }
        });
        while (!inLoop.get()) Thread.yield();
        return thread;
    }

    @SuppressWarnings("removal")
    static Object stop(Random random) throws InterruptedException {
        AtomicBoolean done = new AtomicBoolean();
        Throwable[] end = {null};
        Thread victim = spinner(done, end);
        int error = Meddler.stop(victim, new ThreadDeath());
        victim.join(20_000);
        done.set(true);
        Thread.sleep(random.nextInt(50));
        return error + " " + end[0];
    }

    static Object suspend(Random random) throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        Throwable[] end = {null};
        Thread victim = spinner(done, end);
        int error = Meddler.suspend(victim);
        Object others = crowd(random, Scenes::platform, 2);
        done.set(true);
        error += Meddler.resume(victim);
        victim.join();
        return error + " " + end[0] + " " + others;
    }
}
