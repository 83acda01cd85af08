import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * A server in which nothing comes twice: each request has its own threads, thread names, monitors,
 * class, stack, file and connection. For each line of input it serves requests up to that number,
 * and then prints the number.
 */
public final class Churn {
    /** What each request's class is made from, with the digits replaced. */
    public static class Page00000000 implements Runnable {
        @Override
        public void run() {
            render00000000();
        }

        void render00000000() {
            pause();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static class Order {}

    static class Veteran {}

    static class Relic {}

    static class Audit implements Runnable {
        @Override
        public void run() {}
    }

    static final int ORDERS = 20;
    static final Veteran VETERAN = new Veteran();
    static int request;

    /** Now and then long enough to have its stack taken. */
    public static void pause() {
        try {
            Thread.sleep(request % 8 == 0 ? 1 : 0);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void waitOn(Object monitor) {
        synchronized (monitor) {
            Thread.currentThread().interrupt();
            try {
                monitor.wait();
            } catch (InterruptedException expected) {
                // It was only to use the monitor.
            }
        }
    }

    static String template() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Churn.class.getResourceAsStream("Churn$Page00000000.class")) {
            for (int next = in.read(); next >= 0; next = in.read()) {
                bytes.write(next);
            }
        }
        return bytes.toString("ISO-8859-1");
    }

    static ExecutorService executor() throws ReflectiveOperationException {
        try {
            return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                    .invoke(null);
        } catch (NoSuchMethodException e) {
            return Executors.newSingleThreadExecutor();
        }
    }

    static void work() {}

    /** Its ring never wraps, so the names in it must stay. */
    static void idle() {
        waitOn(new Relic());
        while (true) {
            LockSupport.park();
        }
    }

    static void serve(String template, ExecutorService executor, ServerSocket listener)
            throws Exception {
        String number = String.valueOf(10_000_000 + request);
        for (int i = 0; i < ORDERS; i++) {
            Thread.currentThread().setName("GET /orders/" + number + "/" + i);
            waitOn(new Order());
        }
        Thread helper = new Thread(Churn::work, "helper-" + number);
        helper.start();
        helper.join();
        executor.submit(Churn::work).get();

        try (Socket client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                Socket server = listener.accept()) {
            // A reset frees the port at once.
            client.setSoLinger(true, 0);
            client.getOutputStream().write(1);
            server.getInputStream().read();
        }
        Path file = Paths.get("upload-" + number);
        Files.delete(Files.write(file, new byte[1]));

        byte[] page = template.replace("00000000", number).getBytes(StandardCharsets.ISO_8859_1);
        ((Runnable) new Loader().define(page).getConstructor().newInstance()).run();
    }

    /** The ring has long since written over their last use. */
    static void useOldNames(OutputStream log, ExecutorService auditors) throws Exception {
        log.write(1);
        waitOn(VETERAN);
        auditors.submit(new Audit()).get();
        // At the start, this fills the auditor's own ring.
        for (int i = 0; request == 0 && i < 500; i++) {
            auditors.submit(Churn::work).get();
        }
    }

    public static void main(String[] args) throws Exception {
        String template = template();
        ExecutorService executor = executor();
        ExecutorService auditors =
                Executors.newSingleThreadExecutor(task -> new Thread(task, "auditor"));
        BufferedReader in =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Thread idler = new Thread(Churn::idle, "idler");
        idler.setDaemon(true);
        idler.start();
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                OutputStream log = Files.newOutputStream(Paths.get("access.log"))) {
            useOldNames(log, auditors);
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                while (request < Integer.parseInt(line)) {
                    if (++request % 250 == 0) {
                        System.gc();
                    }
                    serve(template, executor, listener);
                }
                useOldNames(log, auditors);
                System.out.println(line);
            }
        }
        executor.shutdown();
        auditors.shutdown();
    }
}
