import java.net.URL;
import java.net.URLClassLoader;
import org.jrastro.Probe;
import org.jrastro.Provider;
import org.jrastro.Span;

/** Uses every kind of probe a known number of times, and once more from a second copy of the jar. */
public final class Shop {
    /** Runs in a loader of its own. */
    public static final class Branch implements Runnable {
        @Override
        public void run() {
            Provider.create("shop").probe("copies").fire();
        }
    }

    private static URL origin(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    private static void openBranch() throws Exception {
        URL[] path = {origin(Shop.class), origin(Probe.class)};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("Shop$Branch").getConstructor().newInstance()).run();
        }
    }

    public static void main(String[] args) throws Exception {
        Provider shop = Provider.create("shop");
        Probe sale = shop.probe("sale");
        System.out.println(sale.isEnabled());
        sale.fire();
        sale.fire(-7);
        sale.fire("order 12");
        sale.fire(null);
        shop.probe("queue").set(2.5);

        Probe checkout = shop.probe("checkout");
        Span first = checkout.span();
        Span second = checkout.span();
        first.close();
        first.close();
        Probe parcel = shop.probe("parcel");
        parcel.send(5);
        Thread courier = new Thread(() -> parcel.receive(5), "courier");
        courier.start();
        courier.join();
        Thread closer = new Thread(second::close, "closer");
        closer.start();
        closer.join();

        new Branch().run();
        openBranch();

        Span last = checkout.span();
        shop.dispose();
        last.close();
        sale.fire();
        System.out.println(sale.isEnabled());
        Provider.create("street").probe("night").fire();
    }
}
