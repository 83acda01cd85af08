import org.jrastro.Probe;
import org.jrastro.Provider;

/** IdleProbe FIRINGS: prints the nanoseconds that firing a probe takes, once it is compiled. */
public final class IdleProbe {
    private static final Probe PROBE = Provider.create("bench").probe("idle");

    private static double timeFirings(long firings) {
        long start = System.nanoTime();
        for (long i = 0; i < firings; i++) {
            PROBE.fire(i);
        }
        return (double) (System.nanoTime() - start) / firings;
    }

    public static void main(String[] args) {
        long firings = Long.parseLong(args[0]);
        timeFirings(firings);
        System.out.println(timeFirings(firings));
    }
}
