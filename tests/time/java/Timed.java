import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;

/** Threads whose time is known. Each prints its name and the kernel's figure for its CPU time. */
public class Timed
{
    private static final long MILLISECOND = 1_000_000;
    private static final List<Thread> THREADS = new ArrayList<>();
    private static final StringBuffer OUTPUT = new StringBuffer();
    static volatile double sink;

    interface Work
    {
        void run() throws Exception;
    }

    static long cpuTime()
    {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static void burn(long nanoseconds)
    {
        for (long end = cpuTime() + nanoseconds; cpuTime() < end;) {
            for (int i = 0; i < 10_000; i++) {
                sink = Math.sqrt(i);
            }
        }
    }

    static void start(String name, Work work)
    {
        Thread thread = new Thread(() -> {
            long before = cpuTime();
            try {
                work.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            OUTPUT.append(name.concat(" ").concat(Long.toString(cpuTime() - before)).concat("\n"));
        }, name);
        THREADS.add(thread);
        thread.start();
    }

    static void busy()
    {
        for (int i = 0; i < 3; i++) {
            start("busy-" + i, () -> burn(150 * MILLISECOND));
        }
        start("napper", () -> {
            for (int i = 0; i < 20; i++) {
                burn(2 * MILLISECOND);
                Thread.sleep(5);
            }
        });
    }

    /** It switches often for the little that it does, but no faster than a buffer holds. */
    static void doze()
    {
        start("dozer", () -> {
            while (cpuTime() < 100 * MILLISECOND) {
                LockSupport.parkNanos(MILLISECOND / 5);
            }
        });
    }

    /** They take turns at work and at sleep until the JVM is killed. */
    static void endless()
    {
        for (int i = 0; i < 3; i++) {
            start("busy-" + i, () -> {
                for (int round = 1;; round++) {
                    burn(MILLISECOND / 4);
                    Thread.sleep(round % 4 / 3);
                    if (round == 1000) {
                        System.out.println("under way");
                    }
                }
            });
        }
    }

    /** They switch faster than a buffer holds. */
    static void pingPong()
    {
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        start("ping", () -> {
            while (cpuTime() < 150 * MILLISECOND) {
                queue.put(1);
                Thread.yield();
            }
            queue.put(0);
        });
        start("pong", () -> {
            while (queue.take() != 0) {
                Thread.yield();
            }
        });
    }

    /** Prints what the agent holds of descriptors and locked memory, with all threads alive. */
    static void crowd(int count) throws Exception
    {
        CountDownLatch started = new CountDownLatch(count);
        CountDownLatch done = new CountDownLatch(1);
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(null, () -> {
                started.countDown();
                while (done.getCount() > 0) {
                    LockSupport.park();
                }
            }, "crowd", 1 << 18);
            THREADS.add(thread);
            thread.start();
        }
        started.await();
        start("worker", () -> burn(200 * MILLISECOND));
        THREADS.get(count).join();
        long locked = 0;
        for (String line :
             java.nio.file.Files.readAllLines(java.nio.file.Paths.get("/proc/self/maps"))) {
            if (line.contains("perf_event")) {
                String[] range = line.split("[- ]");
                locked += Long.parseLong(range[1], 16) - Long.parseLong(range[0], 16);
            }
        }
        OUTPUT.append("locked " + locked + "\n");
        OUTPUT.append("descriptors " + new java.io.File("/proc/self/fd").list().length + "\n");
        done.countDown();
        THREADS.forEach(LockSupport::unpark);
    }

    public static void main(String[] arguments) throws Exception
    {
        burn(MILLISECOND);
        if (arguments[0].equals("busy")) {
            busy();
        } else if (arguments[0].equals("steady")) {
            start("steady", () -> burn(600 * MILLISECOND));
        } else if (arguments[0].equals("doze")) {
            doze();
        } else if (arguments[0].equals("endless")) {
            endless();
        } else if (arguments[0].equals("ping-pong")) {
            pingPong();
        } else {
            crowd(Integer.parseInt(arguments[1]));
        }
        for (Thread thread : THREADS) {
            thread.join();
        }
        System.out.print(OUTPUT);
    }
}
