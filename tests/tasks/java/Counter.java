/** Methods with values of each kind. Nothing here may call toString. */
public final class Counter {
    enum Size {
        SMALL,
        LARGE {
            @Override
            public String toString() {
                throw new AssertionError();
            }
        }
    }

    static class Named {
        private final String name;

        Named(String name) {
            this.name = name;
        }

        @Override
        public String toString() {
            System.out.println("toString");
            return name;
        }
    }

    static final class Order extends Named {
        final int code = 404;
        final long[] lines = new long[3];
        final Named customer;

        Order(String name, Named customer) {
            super(name);
            this.customer = customer;
        }
    }

    static final class NeverLoaded {}

    private final Size size = Size.LARGE;

    static double primitives(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        i = 0;
        return z ? d + i : f;
    }

    static Object objects(Object box, Object text, Size size, Object array, NeverLoaded none) {
        return new Named("");
    }

    boolean serve(Order order) {
        return order != null;
    }

    static int fail(String why) {
        throw new IllegalStateException(why);
    }

    static void check(String text) {}

    static String echo(String text) {
        return text;
    }

    static int nested(int depth, int milliseconds) throws InterruptedException {
        if (depth > 0) {
            nested(depth - 1, 0);
        }
        if (milliseconds > 0) {
            Thread.sleep(milliseconds);
        }
        return depth;
    }

    static int tiny(int number) {
        return number;
    }

    public static void main(String[] args) throws InterruptedException {
        if (args.length > 0) {
            for (int i = 0; i < 50_000; i++) {
                tiny(i);
            }
            nested(2, 300);
            return;
        }
        primitives(true, (byte) -1, '\u00e9', (short) -2, 3, Long.MIN_VALUE, 0.1f, 2.5);
        objects(7L, "text", Size.LARGE, new int[0][], null);
        Counter counter = new Counter();
        counter.serve(new Order("first", new Named("ann")));
        counter.serve(new Order("second", null));
        counter.serve(null);
        try {
            fail("why");
        } catch (IllegalStateException expected) {
            echo("a \"b\",\tc\n<d>\\ %s \ud83d\ude00");
        }
        echo(new String(new char[1000]).replace('\0', 'x'));
        for (String text : new String[] {null, "null", "eve; return=true", "\"a\\", "<arg1 is null>"}) {
            check(text);
        }
    }
}
