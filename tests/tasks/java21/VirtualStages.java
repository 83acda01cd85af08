import java.util.concurrent.Executors;

public final class VirtualStages {
    public static void main(String[] args) throws InterruptedException {
        Stages.run(Executors.newFixedThreadPool(2, Pools.named("fetch")),
                   Executors.newVirtualThreadPerTaskExecutor(),
                   Executors.newThreadPerTaskExecutor(Thread.ofPlatform().name("store").factory()));
    }
}
