package jobs;

import java.util.stream.IntStream;

/** A serial `load`, and then a parallel stream on four threads, in which one item is `heavy`. */
public final class Skew {
    static void load() {
        Job.compute(Job.millis("load", 400));
    }

    static void light() {
        Job.sleep(Job.millis("light", 20));
    }

    static void heavy() {
        Job.sleep(Job.millis("heavy", 1000));
    }

    static void solve(int item) {
        if (item == 5) {
            heavy();
        } else {
            light();
        }
    }

    static void job() {
        load();
        IntStream.range(0, 32).parallel().forEach(Skew::solve);
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "3");
        Job.time(Skew::job);
    }
}
