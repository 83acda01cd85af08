package shop;

import com.sun.net.httpserver.HttpExchange;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A request's own account of its work. Under -Dwitness=true, each of its steps makes a query to H2
 * that has the request's id, and uses a millisecond of CPU time.
 */
public final class Witness
{
    private static final boolean IS_ON = Boolean.getBoolean("witness");
    private static final long STEP_NS = 1_000_000;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Connection DATABASE = IS_ON ? connect() : null;

    private final int id;
    private final AtomicInteger queries = new AtomicInteger();
    private final AtomicLong cpuNanos = new AtomicLong();

    public Witness(HttpExchange exchange)
    {
        id = Integer.parseInt(exchange.getRequestURI().getQuery().substring("id=".length()));
    }

    private static Connection connect()
    {
        try {
            return DriverManager.getConnection("jdbc:h2:mem:");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public void step()
    {
        if (!IS_ON) {
            return;
        }
        long start = THREADS.getCurrentThreadCpuTime();
        try (Statement statement = DATABASE.createStatement()) {
            statement.execute("select " + id);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        queries.incrementAndGet();
        long used;
        do {
            used = THREADS.getCurrentThreadCpuTime() - start;
        } while (used < STEP_NS);
        cpuNanos.addAndGet(used);
    }

    /** The number of queries and the CPU nanoseconds, for the answer's body. */
    @Override public String toString()
    {
        return queries + " " + cpuNanos;
    }
}
