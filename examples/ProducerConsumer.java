import java.util.ArrayDeque;
import java.util.Queue;

/** A producer that starts slow and ends fast, a steady consumer, and a small buffer between. */
public final class ProducerConsumer {
    private static final int ITEMS = 20;

    static final class Buffer {
        private static final int CAPACITY = 2;
        private final Queue<Integer> items = new ArrayDeque<>();

        synchronized void put(int item) throws InterruptedException {
            while (items.size() == CAPACITY) {
                wait();
            }
            items.add(item);
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (items.isEmpty()) {
                wait();
            }
            notifyAll();
            return items.remove();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Buffer buffer = new Buffer();
        Thread producer = new Thread(() -> produce(buffer), "producer");
        Thread consumer = new Thread(() -> consume(buffer), "consumer");
        consumer.start();
        producer.start();
        producer.join();
        consumer.join();
    }

    private static void produce(Buffer buffer) {
        try {
            for (int item = 1; item <= ITEMS; item++) {
                Work.compute(item <= ITEMS / 2 ? 12 : 1);
                buffer.put(item);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void consume(Buffer buffer) {
        try {
            int sum = 0;
            for (int i = 0; i < ITEMS; i++) {
                sum += buffer.take();
                Work.compute(6);
            }
            System.out.println("The items add up to " + sum + ".");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
