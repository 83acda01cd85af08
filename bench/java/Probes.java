import org.jrastro.Probe;
import org.jrastro.Provider;
import org.jrastro.Span;

/** Prints the least time, in nanoseconds, that an instant and a span take once compiled. */
public final class Probes {
    private static final Probe PROBE = Provider.create("bench").probe("probe");

    private static void fire(int count) {
        for (int i = 0; i < count; i++) {
            PROBE.fire(i);
        }
    }

    private static void span(int count) {
        for (int i = 0; i < count; i++) {
            Span span = PROBE.span();
            span.close();
        }
    }

    private static double least(java.util.function.IntConsumer work, int count) {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 20; round++) {
            long start = System.nanoTime();
            work.accept(count);
            best = Math.min(best, System.nanoTime() - start);
        }
        return (double) best / count;
    }

    public static void main(String[] args) {
        int count = Integer.parseInt(args[0]);
        System.out.printf("fire %.2f span %.2f%n", least(Probes::fire, count), least(Probes::span, count));
    }
}
