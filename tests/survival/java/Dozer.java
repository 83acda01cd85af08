/** Waits for long enough to have its stack taken. */
public final class Dozer {
    public static void doze() throws InterruptedException {
        Thread.sleep(1);
    }
}
