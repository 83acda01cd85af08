package shop;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.logging.Logger;
import javax.sql.DataSource;

/**
 * Every request runs the same methods, and only its kind decides whether it is slow. Tests find the
 * line of each planted cause by its comment.
 */
@SuppressWarnings("serial")
final class Orders extends HttpServlet {
    private static final int EXPORT_MS = 120;
    private static final int QUOTE_MS = 150;
    private static final int PAYMENT_BYTES = 24 << 20;

    private final DataSource database;
    private final int supplierPort;
    private final FileChannel journal;
    private final Logger log = Logger.getLogger("audit");
    private final ThreadLocal<Socket> supplier = new ThreadLocal<>();

    Orders(DataSource database, int supplierPort, FileChannel journal) {
        this.database = database;
        this.supplierPort = supplierPort;
        this.journal = journal;
        log.setUseParentHandlers(false);
        log.addHandler(new AuditLog());
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        response.getWriter().print(serve(request.getParameter("kind")));
    }

    long serve(String kind) throws IOException {
        try {
            long total = kind.equals("export") ? export() : query(sqlFor(kind));
            enrich(kind);
            audit(kind);
            return total;
        } catch (SQLException | InterruptedException e) {
            throw new IOException(e);
        }
    }

    /** A report scans the table, and differs each time so that H2 cannot reuse its result. */
    private static String sqlFor(String kind) {
        return kind.equals("report")
                ? "select count(*) from orders where lower(note) like '%" + System.nanoTime() + "%'"
                : "select total from orders where id = 7";
    }

    private long query(String sql) throws SQLException {
        try (Connection connection = database.getConnection(); // cause: pool
                PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = statement.executeQuery()) { // cause: sql
            rows.next();
            return rows.getLong(1);
        }
    }

    /** Takes the whole pool, so its victims are other requests. */
    @SuppressWarnings("try")
    private synchronized long export() throws SQLException, InterruptedException {
        try (Connection first = database.getConnection();
                Connection second = database.getConnection()) {
            Thread.sleep(EXPORT_MS); // cause: export
            return 0;
        }
    }

    /** Two kinds of I/O in one method, as in real code. */
    private void enrich(String kind) throws IOException {
        Socket socket = supplier.get();
        if (socket == null) {
            socket = new Socket("127.0.0.1", supplierPort);
            socket.setTcpNoDelay(true);
            supplier.set(socket);
        }
        socket.getOutputStream().write(kind.equals("quote") ? QUOTE_MS : 0);
        socket.getInputStream().read(); // cause: socket
        if (kind.equals("pay")) {
            journal.write(ByteBuffer.allocate(PAYMENT_BYTES), 0);
            journal.force(true); // cause: fsync
        }
    }

    private void audit(String kind) {
        log.info(kind); // cause: logger
    }
}
