/** Runs six compiled loops that have no safepoint poll, and prints how many froze a ticker. */
public final class Loops
{
    static volatile long shortestLoop = Long.MAX_VALUE;

    public static void main(String[] args)
    {
        for (int i = 0; i < 20_000; i++)
            Straggler.sink = Straggler.crunch(1000);
        Thread cruncher = new Thread(() -> {
            for (int i = 0; i < 6; i++) {
                long start = System.nanoTime();
                Straggler.sink = Straggler.crunch(300_000_000);
                shortestLoop = Math.min(shortestLoop, System.nanoTime() - start);
            }
        }, "cruncher");
        cruncher.start();
        int frozen = 0;
        while (cruncher.isAlive()) {
            long start = System.nanoTime();
            Straggler.pause(2);
            if (System.nanoTime() - start > shortestLoop / 2)
                frozen++;
        }
        System.out.println(frozen);
    }
}
