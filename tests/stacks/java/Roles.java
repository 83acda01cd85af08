import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;

/** Gives its own threads the names of the JDK's, and the JDK's threads names of its own. */
public final class Roles {
    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        for (Thread thread : Thread.getAllStackTraces().keySet())
            if (thread.getName().equals("Finalizer")) thread.setName("renamed");
        CountDownLatch latch = new CountDownLatch(1);
        Thread impostor = new Thread(() -> await(latch), "Cleaner-1");
        impostor.start();
        new Timer("clock", true).schedule(new TimerTask() {
            @Override
            public void run() {
                latch.countDown();
            }
        }, 50);
        impostor.join();
        new ProcessBuilder("true").start().waitFor();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (!thread.getName().startsWith("process reaper")) continue;
            // The reaper puts its own name back as its task ends.
            while (thread.getState() != Thread.State.TIMED_WAITING) Thread.sleep(1);
            thread.setName("undertaker");
        }
        Thread.sleep(50);
    }
}
