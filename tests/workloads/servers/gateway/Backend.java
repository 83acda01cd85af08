package shop;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.servlet.AsyncContext;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** An asynchronous servlet on Jetty, over PostgreSQL. Argument: the database's port. */
@SuppressWarnings("serial")
public final class Backend extends HttpServlet {
    private static final int CONNECTIONS = 10;
    /** The acceptor and the selector. */
    private static final int OTHER_THREADS = 2;
    private static final BlockingQueue<Connection> POOL = new LinkedBlockingQueue<>();

    private static List<Integer> query(Connection database, String sql) throws SQLException {
        List<Integer> rows = new ArrayList<>();
        try (PreparedStatement statement = database.prepareStatement(sql);
                ResultSet result = statement.executeQuery()) { // cause: sql
            while (result.next()) {
                rows.add(result.getInt(1));
            }
        }
        return rows;
    }

    /** One query for the list, and then one for each of its forty rows. */
    private static void orders(Connection database) throws SQLException {
        for (int id : query(database, "select id from account order by id limit 40")) {
            query(database, "select balance, pg_sleep(0.005) from account where id = " + id);
        }
    }

    private static void settle(Connection database) throws SQLException, InterruptedException {
        database.setAutoCommit(false);
        query(database, "select balance from account where id = 1 for update");
        Thread.sleep(450); // cause: settle
        database.setAutoCommit(true);
    }

    /** It waits for the row that settle has locked. */
    private static void pay(Connection database) throws SQLException {
        query(database, "update account set balance = balance + 1 where id = 1 returning balance");
    }

    /** A burst of these takes every worker. */
    private static void export(Connection database) throws SQLException {
        query(database, "select 1, pg_sleep(0.2)");
    }

    private static void work(String path) throws SQLException, InterruptedException {
        Connection database = POOL.take();
        try {
            switch (path) {
                case "/orders" -> orders(database);
                case "/settle" -> settle(database);
                case "/pay" -> pay(database);
                case "/export" -> export(database);
                default -> query(database, "select balance from account where id = 7");
            }
        } finally {
            POOL.add(database);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        AsyncContext async = request.startAsync();
        String path = request.getPathInfo();
        async.start(() -> {
            try {
                work(path);
                response.getWriter().print("done");
            } catch (SQLException | InterruptedException | IOException e) {
                e.printStackTrace();
                response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            }
            async.complete();
        });
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < CONNECTIONS; i++) {
            POOL.add(DriverManager.getConnection(
                    "jdbc:postgresql://127.0.0.1:" + args[0] + "/postgres?user=shop"));
        }
        try (Statement statement = POOL.element().createStatement()) {
            statement.execute("create table account(id int primary key, balance int)");
            statement.execute("insert into account select generate_series(1, 50), 0");
        }
        int threads = Integer.getInteger("workers", 3) + OTHER_THREADS;
        QueuedThreadPool pool = new QueuedThreadPool(threads, threads);
        pool.setReservedThreads(0);
        Server server = new Server(pool);
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        ServletContextHandler context = new ServletContextHandler(server, "/");
        context.addServlet(Backend.class, "/*").setAsyncSupported(true);
        server.start();
        Service.serve(connector.getLocalPort());
    }
}
