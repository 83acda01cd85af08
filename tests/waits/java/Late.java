import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;

/** Has threads waiting before a recording begins, and plays on once the file `go` exists. */
public final class Late {
    static void resume() throws InterruptedException {
        Thread.sleep(5);
    }

    public static void main(String[] args) throws Exception {
        Class.forName("Scenes");
        CountDownLatch go = new CountDownLatch(1);
        Thread early = Cast.stall("early", () -> {
            go.await();
            resume();
        });
        Deadlocks.cross("old", Deadlocks.monitor(), Deadlocks.lock());
        System.out.println("ready");
        Cast.until(() -> Files.exists(Paths.get("go")));
        go.countDown();
        early.join();
        Scenes.notifications();
        Scenes.wakeUps();
    }
}
