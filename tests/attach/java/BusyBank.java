import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicLong;

/** Moves money in H2 until its input ends, then says whether the books agree with its own count. */
public final class BusyBank {
    static final String URL = "jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000";
    static final AtomicLong TRANSFERS = new AtomicLong();
    static volatile boolean open = true;

    static void teller() {
        try (Connection connection = DriverManager.getConnection(URL);
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (open) {
                statement.execute("update acct set bal=bal-1 where id=0");
                statement.execute("update acct set bal=bal+1 where id=1");
                connection.commit();
                if (TRANSFERS.incrementAndGet() == 100) System.out.println("ready");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws SQLException, IOException, InterruptedException {
        Statement statement = DriverManager.getConnection(URL).createStatement();
        statement.execute("create table acct(id int primary key, bal bigint);"
                + " insert into acct values (0, 0), (1, 0)");
        Thread[] tellers = {new Thread(BusyBank::teller), new Thread(BusyBank::teller)};
        for (Thread teller : tellers) teller.start();
        open = System.in.read() >= 0;
        for (Thread teller : tellers) teller.join();
        ResultSet books = statement.executeQuery("select sum(bal), max(bal) from acct");
        books.next();
        long uncounted = books.getLong(2) - TRANSFERS.get();
        System.out.println("off by " + books.getLong(1) + " " + uncounted);
    }
}
