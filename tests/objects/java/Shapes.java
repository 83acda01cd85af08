import java.lang.ref.WeakReference;

/** Makes 100 squares, of which it keeps 10, 30 circles, one copy, and some arrays. */
public final class Shapes {
    static class Shape implements Cloneable {
        int size() {
            return 1;
        }

        Shape copy() throws CloneNotSupportedException {
            return (Shape) clone();
        }
    }

    static final class Square extends Shape {
        final long side;

        Square() {
            this(1);
        }

        Square(long side) {
            this.side = side;
        }
    }

    static final class Circle extends Shape {}

    private static final Shape[] KEPT = new Shape[10];
    private static Object sink;

    static void make() throws CloneNotSupportedException {
        for (int i = 0; i < 100; i++) {
            KEPT[i % KEPT.length] = new Square();
            KEPT[i % KEPT.length].size();
        }
        for (int i = 0; i < 30; i++) {
            sink = new Circle();
        }
        new Shape().copy().size();
        sink = new short[3][4];
        sink = new char[5][];
        sink = new long[1000];
    }

    public static void main(String[] args) throws Exception {
        make();
        for (WeakReference<Object> canary = new WeakReference<>(new Object()); canary.get() != null; ) {
            System.gc();
        }
        // Later JDKs report what was freed from another thread, and JDK 17 does not at exit, so the
        // test keeps the input open until they have.
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
