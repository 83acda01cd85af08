package shop;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;

/** The work of each request: one query of an embedded database, and its rows as JSON. */
final class Catalogue {
    private static final int SHELVES = 500;

    private final HikariDataSource database = new HikariDataSource();

    Catalogue() throws SQLException {
        database.setJdbcUrl("jdbc:h2:mem:catalogue");
        database.setMaximumPoolSize(32);
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create table item as select x id, mod(x, " + SHELVES
                    + ") shelf, 'item ' || x name, x * 7 price from system_range(1, 10000)");
            statement.execute("create index on item(shelf)");
        }
    }

    String page() {
        StringJoiner items = new StringJoiner(",", "[", "]");
        try (Connection connection = database.getConnection();
                PreparedStatement statement = connection.prepareStatement(
                        "select id, name, price from item where shelf = ? order by name")) {
            statement.setInt(1, ThreadLocalRandom.current().nextInt(SHELVES));
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    items.add("{\"id\":" + rows.getLong(1) + ",\"name\":\"" + rows.getString(2)
                            + "\",\"price\":" + rows.getLong(3) + "}");
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return items.toString();
    }
}
