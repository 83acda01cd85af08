package shop;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper server with the Directory plug-in, and its data in the working folder. */
public final class Keeper {
    private static final int TICK_MS = 2000;
    private static final int MOST_CLIENTS = 10;

    private Keeper() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        System.setProperty("zookeeper.authProvider.1", Directory.class.getName());
        System.setProperty("zookeeper.forceSync", "no");
        ServerCnxnFactory sockets = ServerCnxnFactory.createFactory(
                new InetSocketAddress("127.0.0.1", 0), MOST_CLIENTS);
        sockets.startup(new ZooKeeperServer(new File("data"), new File("data"), TICK_MS));
        Service.serve(sockets.getLocalPort());
    }
}
