package shop;

import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/**
 * Load's client for the desk, on several servers. In the place of a port it takes NAME=PORT,... and
 * a path's first segment names its server. Some paths stand for a whole scene.
 */
public final class Visitors implements Load.Client {
    private static final int PIPELINED = 3;
    private static final int WARM_ID = 999_991;

    private final Map<String, Integer> ports = new HashMap<>();
    private final Map<String, HttpLoad> clients = new HashMap<>();
    /** These stay open until the JVM ends. */
    private final List<HttpLoad.Connection> waiting = new ArrayList<>();

    private Visitors(String servers) {
        for (String server : servers.split(",")) {
            String[] nameAndPort = server.split("=");
            ports.put(nameAndPort[0], Integer.valueOf(nameAndPort[1]));
            clients.put(nameAndPort[0], new HttpLoad(Integer.parseInt(nameAndPort[1])));
        }
    }

    /** Three requests in one write, whose ids are 1000, 2000 and 3000 times this one. */
    private static Load.Answer pipeline(HttpLoad.Connection connection, String server, int id)
            throws IOException {
        StringBuilder requests = new StringBuilder();
        for (int i = 1; i <= PIPELINED; i++) {
            String path = "/" + server + "/piped/" + (i == 2 ? "fail" : "direct");
            requests.append(HttpLoad.request(path + "?id=" + i, Load.traceparent(id * 1000 * i)));
        }
        connection.send(requests.toString());
        connection.receive();
        connection.receive();
        return connection.receive();
    }

    private Load.Answer play(String server, String scene, int id) throws IOException {
        HttpLoad.Connection connection = new HttpLoad.Connection(ports.get(server));
        switch (scene) {
            case "pipeline":
                return pipeline(connection, server, id);
            case "secrets":
                connection.send("GET /" + server + "/users/8675309/ann.secret@example.com"
                        + ";jsessionid=secret?token=secret HTTP/1.1\r\nHost: shop\r\n"
                        + "Cookie: secret\r\nTraceParent: 00-secret\r\n\r\n");
                return connection.receive();
            default:
                connection.send(HttpLoad.request("/" + server + "/" + scene, Load.traceparent(id)));
        }
        synchronized (waiting) {
            waiting.add(connection);
        }
        try {
            if (scene.equals("late")) {
                connection.close();
            } else if (scene.equals("throw")) {
                return connection.receive();
            }
        } catch (EOFException e) {
            connection.close();
        }
        return new Load.Answer(0, 0, "");
    }

    @Override
    public Load.Answer call(String path, int id) throws IOException {
        if (path.equals("/warm")) {
            for (String server : ports.keySet()) {
                clients.get(server).call("/" + server + "/warm/direct", WARM_ID);
                clients.get(server).call("/" + server + "/warm/handed", 0);
            }
            return null;
        }
        String[] segments = path.split("/");
        return Arrays.asList("pipeline", "secrets", "late", "never", "throw").contains(segments[2])
                ? play(segments[1], segments[2], id)
                : clients.get(segments[1]).call(path, id);
    }

    public static void main(String[] args) throws InterruptedException, ExecutionException {
        Load.run(new Visitors(args[0]), args);
    }
}
