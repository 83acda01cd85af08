package shop;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Sends requests at fixed times, whether or not earlier ones were answered, and prints a CSV row
 * for each: the witness of how long they took.
 *
 * <p>Arguments: PORT SECONDS PATH@OFFSET_MS/PERIOD_MS[xBURST]... Each request has an id, which ends
 * its trace id too. Requests for /warm, with the id 0, go first and are not printed.
 */
public final class Load {
    private static final int WARM_REQUESTS = 20;

    /** Sends one request and waits for its answer. Many threads call it at once. */
    public interface Client {
        Answer call(String path, int id) throws Exception;
    }

    /** The body is the server's own account of the request. */
    public static final class Answer {
        final int status;
        final long nanos;
        final String body;

        public Answer(int status, long nanos, String body) {
            this.status = status;
            this.nanos = nanos;
            this.body = body;
        }
    }

    private static final class Planned {
        final long atMs;
        final String path;

        Planned(long atMs, String path) {
            this.atMs = atMs;
            this.path = path;
        }
    }

    private Load() {}

    private static String traceId(int id) {
        return String.format("4bf92f3577b34da6%016x", id);
    }

    public static String traceparent(int id) {
        return "00-" + traceId(id) + "-00f067aa0ba902b7-01";
    }

    private static List<Planned> plan(String[] args) {
        List<Planned> plan = new ArrayList<>();
        long endMs = (long) (Double.parseDouble(args[1]) * 1000);
        for (int i = 2; i < args.length; i++) {
            String[] pathAndTimes = args[i].split("@");
            String[] times = pathAndTimes[1].split("[/x]");
            int burst = times.length > 2 ? Integer.parseInt(times[2]) : 1;
            for (long at = Long.parseLong(times[0]); at < endMs; at += Long.parseLong(times[1])) {
                for (int copy = 0; copy < burst; copy++) {
                    plan.add(new Planned(at, pathAndTimes[0]));
                }
            }
        }
        plan.sort(Comparator.comparingLong(planned -> planned.atMs));
        return plan;
    }

    public static void run(Client client, String[] args)
            throws InterruptedException, ExecutionException {
        List<Planned> plan = plan(args);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Answer>> answers = new ArrayList<>();
        try {
            for (int i = 0; i < WARM_REQUESTS; i++) {
                threads.submit(() -> client.call("/warm", 0)).get();
            }
            long start = System.nanoTime();
            for (Planned planned : plan) {
                TimeUnit.NANOSECONDS.sleep(start + planned.atMs * 1_000_000 - System.nanoTime());
                int id = answers.size() + 1;
                answers.add(threads.submit(() -> client.call(planned.path, id)));
            }
        } finally {
            threads.shutdown();
        }
        StringBuilder rows = new StringBuilder("id,path,status,duration_ns,trace_id,body\n");
        for (int id = 1; id <= answers.size(); id++) {
            Answer answer = answers.get(id - 1).get();
            rows.append(String.format("%d,%s,%d,%d,%s,%s%n", id, plan.get(id - 1).path,
                    answer.status, answer.nanos, traceId(id),
                    answer.body.replaceAll("(?s)[,\"<\r\n].*", "")));
        }
        System.out.print(rows);
    }
}
