import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.Random;

/**
 * H2Bank THREADS TRANSFERS: threads move money among 8 hot rows of an in-memory H2 database.
 * What it prints does not depend on the order of the transfers.
 */
public class H2Bank {
    private static final String URL = "jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000";
    private static final int ACCOUNTS = 8;

    public static void main(String[] args) throws Exception {
        int transfers = Integer.parseInt(args[1]);
        Statement statement = DriverManager.getConnection(URL).createStatement();
        statement.execute("create table acct(id int primary key, bal bigint);"
                + " create table log(id bigint primary key, amt int)");
        for (int i = 0; i < ACCOUNTS; i++) {
            statement.execute("insert into acct values(" + i + ",1000000)");
        }

        Thread[] tellers = new Thread[Integer.parseInt(args[0])];
        for (int i = 0; i < tellers.length; i++) {
            int number = i;
            tellers[i] = new Thread(() -> teller(number, transfers), "teller-" + i);
            tellers[i].start();
        }
        for (Thread teller : tellers) {
            teller.join();
        }

        ResultSet totals = statement.executeQuery(
                "select sum(bal), sum(bal*(id+1)), (select count(*) from log) from acct");
        totals.next();
        System.out.println(totals.getLong(1) + " " + totals.getLong(2) + " " + totals.getLong(3));
    }

    static void teller(int number, int transfers) {
        try (Connection connection = DriverManager.getConnection(URL)) {
            connection.setAutoCommit(false);
            Random random = new Random(number);
            PreparedStatement update =
                    connection.prepareStatement("update acct set bal=bal+? where id=?");
            PreparedStatement log = connection.prepareStatement("insert into log values(?,?)");
            for (int i = 0; i < transfers; i++) {
                int from = random.nextInt(ACCOUNTS - 1);
                int to = from + 1 + random.nextInt(ACCOUNTS - 1 - from);
                int amount = random.nextInt(100);
                while (true) {
                    try {
                        execute(update, -amount, from);
                        execute(update, amount, to);
                        execute(log, number * transfers + i, amount);
                        connection.commit();
                        break;
                    } catch (SQLTransactionRollbackException e) {
                        connection.rollback();
                    }
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void execute(PreparedStatement statement, int first, int second)
            throws SQLException {
        statement.setInt(1, first);
        statement.setInt(2, second);
        statement.executeUpdate();
    }
}
