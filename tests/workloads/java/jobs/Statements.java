package jobs;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Writes each customer's statement, with H2. One query scans a table, unless -Dindex=true. */
public final class Statements {
    private static Connection database;

    static long query(String sql, int value) throws SQLException {
        try (PreparedStatement statement = database.prepareStatement(sql)) {
            statement.setInt(1, value);
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? rows.getLong(1) : 0;
            }
        }
    }

    static void write(int first, int end) throws SQLException {
        for (int customer = first; customer < end; customer++) {
            Job.result += query("select sum(amount) from payment where customer = ?", customer);
            Job.result += query("select max(amount * factor) from rate where amount > ?", customer);
        }
    }

    static void job() throws SQLException {
        write(200, 500);
    }

    public static void main(String[] args) throws Exception {
        database = DriverManager.getConnection("jdbc:h2:mem:");
        try (Statement setUp = database.createStatement()) {
            setUp.execute("create table payment(customer int, amount int)"
                + " as select mod(x, 10000), x from system_range(1, 50000)");
            setUp.execute("create table rate(amount int, factor int)"
                + " as select x, 2 from system_range(1, 20000)");
            if (Boolean.getBoolean("index")) {
                setUp.execute("create index on payment(customer)");
            }
        }
        write(0, 200);
        Job.time(Statements::job);
    }
}
