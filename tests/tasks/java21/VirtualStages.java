import java.util.concurrent.Executors;

public final class VirtualStages {
    public static void main(String[] args) throws InterruptedException {
        Stages.run(Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("fetch-", 0).factory()),
                   Executors.newVirtualThreadPerTaskExecutor(),
                   Executors.newThreadPerTaskExecutor(Thread.ofPlatform().name("store").factory()));
    }
}
