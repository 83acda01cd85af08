import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Does what its arguments say, one after another. A number is a count of calls. */
public final class Survivor {
    static Object[] hoard;

    static Thread start(Runnable task) {
        Thread thread = new Thread(null, task, "helper", 256 << 10);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** With 2,000 threads alive, opens 200 files. */
    static void crowd() throws IOException, InterruptedException {
        CountDownLatch arrived = new CountDownLatch(2000);
        Semaphore leave = new Semaphore(0);
        for (int i = 0; i < 2000; i++) {
            start(() -> {
                Work.step(0);
                arrived.countDown();
                leave.acquireUninterruptibly();
            });
        }
        arrived.await();
        List<FileInputStream> files = new ArrayList<>();
        while (files.size() < 200) files.add(new FileInputStream("/dev/null"));
        for (FileInputStream file : files) file.close();
    }

    static void procession() throws InterruptedException {
        Thread[] threads = new Thread[4];
        for (int i = 0; i < 100000; i++) {
            if (i >= threads.length) threads[i % threads.length].join();
            threads[i % threads.length] = start(() -> Work.step(0));
        }
        for (Thread thread : threads) thread.join();
    }

    static void spin(CountDownLatch spinning) {
        spinning.countDown();
        while (true) {
            synchronized (Survivor.class) {
                Survivor.class.notifyAll();
                Thread.yield();
            }
        }
    }

    static void daemons() throws InterruptedException {
        CountDownLatch spinning = new CountDownLatch(3);
        for (int i = 0; i < 3; i++) start(new Spinner(spinning));
        spinning.await();
    }

    /** Not a lambda, which would double the time of a short run. */
    static final class Spinner implements Runnable {
        final CountDownLatch spinning;

        Spinner(CountDownLatch spinning) {
            this.spinning = spinning;
        }

        @Override
        public void run() {
            spin(spinning);
        }
    }

    static void addHook() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Work.steps(10)));
    }

    static void fillHeap() {
        while (true) hoard = new Object[] {hoard, new byte[1000]};
    }

    /** Works on with the heap full, and then lets the error end the thread. */
    static void runOutOfMemory() {
        try {
            fillHeap();
        } finally {
            Work.step(0);
            hoard = null;
        }
    }

    static void spawn() throws IOException, InterruptedException {
        String java = System.getProperty("java.home") + "/bin/java";
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Survivor", "20")
                .inheritIO().start().waitFor();
        new ProcessBuilder("ls", "-l", "/proc/self/fd").inheritIO().start().waitFor();
    }

    static void loadAndDrop(int times) throws IOException, ReflectiveOperationException {
        URL[] path = {new File(System.getProperty("java.class.path")).toURI().toURL()};
        for (int i = 1; i <= times; i++) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                loader.loadClass("Work").getMethod("step", int.class).invoke(null, i);
                if (i % 10 == 0) loader.loadClass("Dozer").getMethod("doze").invoke(null);
            }
            if (i % 250 == 0) System.gc();
        }
        System.gc();
    }

    /** Prints by how many bytes the process grew for each class loaded, once it was warm. */
    static void unload() throws IOException, ReflectiveOperationException {
        Natives.allocatedBytes();
        loadAndDrop(7000);
        long before = Natives.allocatedBytes();
        loadAndDrop(8000);
        System.out.println((Natives.allocatedBytes() - before) / 8000);
    }

    static void obey(String order)
            throws IOException, InterruptedException, ReflectiveOperationException {
        switch (order) {
            case "crowd": crowd(); break;
            case "procession": procession(); break;
            case "daemons": daemons(); break;
            case "oom": runOutOfMemory(); break;
            case "spawn": spawn(); break;
            case "unload": unload(); break;
            case "gc": System.gc(); break;
            case "read": System.in.read(); break;
            case "sleep": Thread.sleep(Long.MAX_VALUE); break;
            case "exit": System.exit(7); break;
            case "halt": Runtime.getRuntime().halt(8); break;
            case "crash": Natives.crash(); break;
            case "attach": Natives.attachThreads(); break;
            case "hook": addHook(); break;
            default: Work.steps(Integer.parseInt(order));
        }
    }

    public static void main(String[] args)
            throws IOException, InterruptedException, ReflectiveOperationException {
        for (String order : args) obey(order);
    }
}
