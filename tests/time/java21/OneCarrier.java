/** With one carrier: a short sleep and a start, both of which must then wait for a busy thread. */
public class OneCarrier
{
    static volatile boolean isHogging;

    static void hog()
    {
        isHogging = true;
        for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end;) {
            Thread.onSpinWait();
        }
    }

    public static void main(String[] arguments) throws InterruptedException
    {
        Thread[] hog = new Thread[1];
        Thread sleeper = Thread.ofVirtual().name("sleeper").start(() -> {
            try {
                Thread.sleep(1);
                hog[0] = Thread.ofVirtual().name("hog").start(OneCarrier::hog);
                Thread.sleep(50);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        while (!isHogging) {
            Thread.sleep(1);
        }
        Thread late = Thread.ofVirtual().name("late").start(Thread::yield);
        sleeper.join();
        late.join();
        hog[0].join();
    }
}
