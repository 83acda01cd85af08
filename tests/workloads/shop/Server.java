package shop;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Tomcat, with a pool of two connections. Arguments: the database's port, and the supplier's. */
public final class Server {
    private Server() {}

    public static void main(String[] args) throws IOException, LifecycleException {
        HikariConfig pool = new HikariConfig();
        pool.setJdbcUrl("jdbc:h2:tcp://127.0.0.1:" + args[0] + "/mem:shop");
        pool.setUsername("sa");
        pool.setMaximumPoolSize(2);
        FileChannel journal = FileChannel.open(
                Path.of("journal.bin"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        Orders orders = new Orders(new HikariDataSource(pool), Integer.parseInt(args[1]), journal);
        // Loads the classes, so that the first request is not the slowest.
        orders.serve("item");

        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxThreads", "10");
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "orders", orders).addMapping("/*");
        tomcat.start();
        Service.serve(connector.getLocalPort());
    }
}
