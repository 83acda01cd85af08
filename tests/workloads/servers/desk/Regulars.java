package shop;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps the desk's servers busy, and checks every answer, until its input closes. Argument:
 * NAME=PORT,... Prints how many answers were right and how many wrong.
 */
public final class Regulars {
    private static final AtomicLong RIGHT = new AtomicLong();
    private static final AtomicLong WRONG = new AtomicLong();

    private Regulars() {}

    private static void check(Load.Answer answer, int status, String start) {
        (answer.status == status && answer.body.startsWith(start) ? RIGHT : WRONG).incrementAndGet();
    }

    private static void visit(String server, HttpLoad client) {
        try {
            // Multiples of three ask for no CPU time.
            for (int id = 3; true; id += 3) {
                check(client.call("/" + server + "/direct", id), 200, id % 5 + " ");
                check(client.call("/" + server + "/handed", id), 200, (1 + id % 7) + " ");
                check(client.call("/" + server + "/fail", id), 502, "failed");
                Thread.sleep(5);
            }
        } catch (IOException | InterruptedException e) {
            e.printStackTrace();
            WRONG.incrementAndGet();
        }
    }

    public static void main(String[] args) throws IOException {
        for (String server : args[0].split(",")) {
            String[] nameAndPort = server.split("=");
            HttpLoad client = new HttpLoad(Integer.parseInt(nameAndPort[1]));
            Thread regular = new Thread(() -> visit(nameAndPort[0], client));
            regular.setDaemon(true);
            regular.start();
        }
        while (System.in.read() >= 0) {
            continue;
        }
        System.out.println("answers " + RIGHT + " " + WRONG);
    }
}
