import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Usage: Stalls ROUNDS. Each round makes 200 calls. It prints the longest
 * round in microseconds: by the CPU's clock, and last by the wall's.
 */
public final class Stalls {
    static volatile int sink;

    static int step(int number) {
        return number > 3 ? number * 3 : number;
    }

    public static void main(String[] args) {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        int rounds = Integer.parseInt(args[0]);
        long longestCpu = 0;
        long longest = 0;
        for (int round = 0; round < rounds; round++) {
            long cpu = clock.getCurrentThreadCpuTime();
            long start = System.nanoTime();
            for (int i = 0; i < 200; i++) sink = step(i);
            // The first tenth is for the compilers.
            if (round < rounds / 10) continue;
            longest = Math.max(longest, System.nanoTime() - start);
            longestCpu = Math.max(longestCpu, clock.getCurrentThreadCpuTime() - cpu);
        }
        System.out.println(longestCpu / 1000);
        System.out.println(longest / 1000);
    }
}
