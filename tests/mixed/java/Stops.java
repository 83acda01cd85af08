import java.util.concurrent.atomic.AtomicBoolean;

/** For two seconds, stops thread after thread in a hot loop. Prints how many missed their catch. */
public final class Stops {
    public static void main(String[] args) throws InterruptedException {
        int missed = 0;
        for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end;) {
            Throwable[] caught = {null};
            Thread victim = Scenes.spinner(new AtomicBoolean(), caught);
            Meddler.stop(victim, new IllegalStateException());
            victim.join();
            missed += caught[0] == null ? 1 : 0;
        }
        System.out.println(missed + " missed");
    }
}
