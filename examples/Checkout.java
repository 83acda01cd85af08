import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Three tills sell items at prices from one pricing thread. A few sales are slow. */
public final class Checkout
{
    private static final int TILLS = 3;
    private static final int SALES = 200;

    private final ExecutorService pricing =
        Executors.newSingleThreadExecutor(task -> new Thread(task, "pricing"));
    private final Object prices = new Object();
    private final Object receipts = new Object();

    int sell(String item)
    {
        int price = CompletableFuture.supplyAsync(() -> priceOf(item), pricing).join();
        synchronized (receipts) {
            Work.pause(1);
        }
        return price;
    }

    private int priceOf(String item)
    {
        synchronized (prices) {
            return item.equals("voucher") ? searchVouchers() : item.length();
        }
    }

    /** Tries codes one after another, for a tenth of a second. */
    private static int searchVouchers()
    {
        long end = System.nanoTime() + 100_000_000L;
        int code = 0;
        while (code % 100_000 != 0 || System.nanoTime() < end) {
            code = (code + 1) % 1_000_000;
        }
        return 5;
    }

    private void reloadPrices()
    {
        Work.pause(300);
        synchronized (prices) {
            Work.pause(200);
        }
    }

    private void runTill(int till)
    {
        for (int sale = 0; sale < SALES; sale++) {
            sell(till == 0 && sale == SALES * 3 / 4 ? "voucher" : "apple");
            Work.pause(3);
        }
    }

    public static void main(String[] args) throws InterruptedException
    {
        Checkout checkout = new Checkout();
        List<Thread> threads = new ArrayList<>();
        threads.add(new Thread(checkout::reloadPrices, "reloader"));
        for (int i = 0; i < TILLS; i++) {
            int till = i;
            threads.add(new Thread(() -> checkout.runTill(till), "till-" + till));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        checkout.pricing.shutdown();
        System.out.println(TILLS * SALES + " sales");
    }
}
