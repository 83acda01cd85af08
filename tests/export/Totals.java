import java.io.IOException;
import java.nio.file.Paths;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;

/** Prints, for each type of event and each traced method, the count, the time and the amount. */
public final class Totals {
    private static final String[] AMOUNTS = {"cpuTime", "weight", "bytesRead", "bytesWritten"};

    private Totals() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, long[]> totals = new TreeMap<>();
        try (RecordingFile file = new RecordingFile(Paths.get(arguments[0]))) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                RecordedMethod method = event.hasField("method") ? event.getValue("method") : null;
                String key = method == null ? "-" : method.getType().getName() + "." + method.getName();
                long[] sums = totals.computeIfAbsent(event.getEventType().getName() + " " + key, k -> new long[3]);
                sums[0]++;
                sums[1] += event.getDuration().toNanos();
                for (String amount : AMOUNTS) {
                    sums[2] += event.hasField(amount) ? event.getLong(amount) : 0;
                }
            }
        }
        totals.forEach((key, sums) -> System.out.println(key + " " + sums[0] + " " + sums[1] + " " + sums[2]));
    }
}
