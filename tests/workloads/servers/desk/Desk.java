package shop;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;

/**
 * An application for any server. A request's id decides how many queries it makes and how much CPU
 * time it takes, so that a trace which gives them to another request is found out.
 */
public final class Desk {
    private static final long CPU_STEP_NS = 4_000_000;
    private static final int LATE_MS = 200;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** Answers a request, from any thread. */
    public interface Reply {
        void send(int status, String body);
    }

    private final DataSource database = openDatabase();
    private final ExecutorService clerks = Executors.newFixedThreadPool(3);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicBoolean isSweeping = new AtomicBoolean();

    public Desk() {
        work(1, 1);
    }

    /** A driver that does nothing: each method gives another such object, or a default value. */
    private static <T> T pretend(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(Desk.class.getClassLoader(), new Class<?>[] {type},
                (proxy, method, arguments) -> method.getReturnType().isInterface()
                        ? pretend(method.getReturnType())
                        : method.getReturnType() == boolean.class ? Boolean.FALSE : null));
    }

    /** Debian's H2 needs JDK 11. */
    private static DataSource openDatabase() {
        if (System.getProperty("java.specification.version").equals("1.8")) {
            return pretend(DataSource.class);
        }
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:h2:mem:desk");
        pool.setMaximumPoolSize(8);
        return pool;
    }

    /** Whether the answer comes after `handle` has returned, if at all. */
    public static boolean isAsynchronous(String path) {
        return path.matches(".*/(handed|late|never)");
    }

    /** Returns the CPU time that it took. */
    private long work(int queries, int steps) {
        long start = THREADS.getCurrentThreadCpuTime();
        try (Connection connection = database.getConnection()) {
            for (int i = 0; i < queries; i++) {
                try (PreparedStatement statement =
                                connection.prepareStatement("select 'secret', 8675309 + " + i)) {
                    statement.executeQuery().close(); // cause: query
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        long end = THREADS.getCurrentThreadCpuTime() + steps * CPU_STEP_NS;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            continue;
        }
        return THREADS.getCurrentThreadCpuTime() - start;
    }

    private void sweep() {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("select 1 as sweep");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The body says how many queries the request made, and how much CPU time they all took. */
    public void handle(String path, String query, Reply reply) {
        int id = query != null && query.startsWith("id=") ? Integer.parseInt(query.substring(3)) : 0;
        // The first request starts the timer, whose work must not count as that request's.
        if (!isSweeping.getAndSet(true)) {
            timer.scheduleWithFixedDelay(this::sweep, LATE_MS, 20, TimeUnit.MILLISECONDS);
        }
        switch (path.substring(path.lastIndexOf('/') + 1)) {
            case "direct":
                reply.send(200, id % 5 + " " + work(id % 5, id % 3));
                break;
            case "handed":
                long first = work(1, id % 3 / 2);
                clerks.execute(() -> {
                    reply.send(200, (1 + id % 7) + " " + (first + work(id % 7, id % 3)));
                });
                break;
            case "late":
                timer.schedule(() -> reply.send(200, "late"), LATE_MS, TimeUnit.MILLISECONDS);
                break;
            case "never":
                break;
            case "fail":
                reply.send(502, "failed");
                break;
            default:
                reply.send(200, "found");
        }
    }
}
