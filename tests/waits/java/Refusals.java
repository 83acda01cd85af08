/** Prints what a program sees when the JVM refuses or interrupts a wait. */
public final class Refusals {
    static void show(Cast.Part part) {
        try {
            part.play();
        } catch (Exception refusal) {
            refusal.printStackTrace(System.out);
        }
    }

    static void showAll() {
        Object gate = new Object();
        show(gate::notify);
        show(gate::notifyAll);
        show(gate::wait);
        show(() -> Thread.sleep(-1));
        show(Thread.currentThread()::start);
        Thread.currentThread().interrupt();
        show(() -> Thread.sleep(1000));
        Thread.currentThread().interrupt();
        show(() -> Scenes.monitor(gate).around(gate::wait));
    }

    public static void main(String[] args) throws Exception {
        Cast.start("refused", Refusals::showAll).join();
    }
}
