import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stops a thread that waits for the lock with which JDK 8 starts a collection. Prints its end. */
public final class Collector {
    public static void main(String[] args) throws Exception {
        Field lock = Reference.class.getDeclaredField("lock");
        lock.setAccessible(true);
        AtomicBoolean done = new AtomicBoolean();
        Throwable[] caught = {null};
        Thread victim = Scenes.spinner(done, caught);
        synchronized (lock.get(null)) {
            while (victim.getState() != Thread.State.BLOCKED) Thread.yield();
            Thread.sleep(30); // Only a long wait has its stack taken.
            Meddler.stop(victim, new ThreadDeath());
        }
        victim.join(10_000);
        done.set(true);
        System.out.println(caught[0]);
    }
}
