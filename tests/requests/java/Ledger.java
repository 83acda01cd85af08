import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/** Statements and transactions of each kind, behind a proxy as a pool has them. */
public final class Ledger {
    private static final int DISTINCT_STATEMENTS = 5100;

    private Ledger() {}

    /** It has the methods of a statement, but is none. */
    private static final class Lookalike {
        boolean execute(String command) throws SQLException {
            return command.isEmpty();
        }
    }

    private static <T> T wrap(Class<T> type, Object inner) {
        return type.cast(Proxy.newProxyInstance(
                Ledger.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(inner, arguments);
                        return result instanceof Statement ? wrap(method.getReturnType(), result)
                                                           : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private static void keepBooks(Connection connection, Statement plain) throws SQLException {
        plain.execute("create table entry(amount int)");
        connection.setAutoCommit(false);
        try (PreparedStatement insert = connection.prepareStatement("insert into entry values (?)")) {
            insert.setInt(1, 1);
            insert.executeUpdate();
            insert.addBatch();
            insert.addBatch();
            insert.executeBatch();
            connection.commit();
            insert.executeUpdate();
            connection.rollback();
        }
        connection.setAutoCommit(true);
        plain.execute("begin");
        plain.addBatch("delete from entry");
        plain.executeBatch();
        plain.execute("commit");
        try {
            plain.executeQuery("select 'no' from nowhere");
        } catch (SQLException e) {
            new Lookalike().execute("no statement");
        }
    }

    public static void main(String[] args) throws SQLException {
        try (Connection connection = wrap(Connection.class, DriverManager.getConnection("jdbc:h2:mem:"));
                Statement plain = connection.createStatement()) {
            if (args.length == 0) {
                keepBooks(connection, plain);
            }
            for (int i = 0; args.length > 0 && i < DISTINCT_STATEMENTS; i++) {
                plain.execute("select 1 as column" + i);
            }
        }
    }
}
