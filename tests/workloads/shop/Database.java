package shop;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** H2, serving a table of orders over TCP. */
public final class Database {
    private static final int ORDERS = 150_000;

    private Database() {}

    public static void main(String[] args) throws IOException, SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop", "sa", "");
                Statement statement = connection.createStatement()) {
            statement.execute("create table orders(id int primary key, total int, note varchar)"
                    + " as select x, x, 'Note ' || x from system_range(1, " + ORDERS + ")");
            Service.serve(org.h2.tools.Server.createTcpServer("-tcpPort", "0").start().getPort());
        }
    }
}
