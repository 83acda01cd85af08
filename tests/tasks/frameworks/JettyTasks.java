import java.util.concurrent.Semaphore;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Each line of input gives the pool's queue and its reserved thread three tasks each. */
public final class JettyTasks {
    static final Semaphore DONE = new Semaphore(0);

    static void queued() {
        DONE.release();
    }

    static void reserved() {
        DONE.release();
    }

    public static void main(String[] args) throws Exception {
        QueuedThreadPool pool = new QueuedThreadPool(4, 4);
        pool.setName("jetty");
        pool.setReservedThreads(1);
        pool.start();
        Rounds.forEachLine(() -> {
            for (int i = 0; i < 3; i++) {
                pool.execute(JettyTasks::queued);
                while (!pool.tryExecute(JettyTasks::reserved)) {
                    Thread.sleep(1);
                }
                DONE.acquire(2);
            }
        });
    }
}
