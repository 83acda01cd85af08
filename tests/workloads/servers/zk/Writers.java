package shop;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;

/** Load's client for ZooKeeper. Each node has a session, and only /secure needs the directory. */
public final class Writers {
    private static final int SESSION_MS = 30_000;

    private Writers() {}

    private static ZooKeeper open(String port, String node)
            throws IOException, KeeperException, InterruptedException {
        ZooKeeper session = new ZooKeeper("127.0.0.1:" + port, SESSION_MS, event -> {});
        session.addAuthInfo(Directory.SCHEME, "clerk".getBytes(StandardCharsets.UTF_8));
        Id allowed = node.equals("/secure") ? new Id(Directory.SCHEME, "staff")
                                            : new Id("world", "anyone");
        session.create(node, new byte[0], Arrays.asList(new ACL(ZooDefs.Perms.ALL, allowed)),
                CreateMode.PERSISTENT);
        return session;
    }

    public static void main(String[] args)
            throws IOException, KeeperException, InterruptedException, ExecutionException {
        Map<String, ZooKeeper> sessions = new HashMap<>();
        for (String node : Arrays.asList("/warm", "/a", "/b", "/secure")) {
            sessions.put(node, open(args[0], node));
        }
        Load.run((node, id) -> {
            long start = System.nanoTime();
            sessions.get(node).setData(node, new byte[100], -1);
            return new Load.Answer(0, System.nanoTime() - start, "");
        }, args);
    }
}
