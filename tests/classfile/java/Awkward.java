import java.util.function.IntSupplier;

/** Small scenes of the kinds that break class rewriters. Each prints what it saw. */
public final class Awkward {
    private static final Object LOCK = new Object();
    private static Awkward nobody;
    private int[] numbers;

    private Awkward() {}

    static class Parent {
        Parent(boolean fails) {
            if (fails) {
                throw new IllegalStateException();
            }
        }

        Parent(Parent other) {}
    }

    static final class Child extends Parent {
        Child(String number) {
            super(Integer.parseInt(number) > 0);
        }

        Child() {
            super(new Parent(false));
        }

        Child(int number) {
            this(new Child(), number > 0 ? "1" : "0");
        }

        Child(Child other, String digits) {
            super(other);
            while (digits.length() < 3) {
                digits += "0";
            }
        }
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("none");
    }

    static void superArgumentThrows() {
        try {
            new Child("none");
        } catch (NumberFormatException e) {
            System.out.println(e);
        }
    }

    static void superThrows() {
        try {
            new Child("1");
        } catch (IllegalStateException e) {
            System.out.println(e);
        }
    }

    static void freshParent() {
        new Child(1);
    }

    static void conditionalArgument(int number) {
        System.out.println(new StringBuilder(number > 0 ? "more" : "less"));
    }

    static void catchesItsOwn() {
        try {
            throw new ArithmeticException();
        } catch (ArithmeticException | ArrayStoreException e) {
            System.out.println(e);
        }
    }

    static void fail() {
        throw new IllegalStateException();
    }

    static void locked() {
        synchronized (LOCK) {
            fail();
        }
    }

    static void cleansUp() {
        try {
            locked();
        } finally {
            System.out.println("cleaned");
        }
    }

    static void unwinds() {
        try {
            cleansUp();
        } catch (IllegalStateException e) {
            for (StackTraceElement frame : e.getStackTrace()) {
                System.out.println(frame);
            }
        }
    }

    static long wide(long value) {
        if (value < 0) {
            return -value;
        }
        return value << 33;
    }

    static double half(float value) {
        return value / 2.0;
    }

    static void results() {
        System.out.println(wide(-1) + " " + wide(1) + " " + half(3));
    }

    static void arrays() {
        System.out.println(1L + new int[1].length + new String[2].length + new long[3][4].length);
    }

    static void lambda() {
        IntSupplier answer = () -> 42;
        System.out.println(answer.getAsInt());
    }

    static void initialiser() {
        try {
            System.out.println(Broken.VALUE);
        } catch (ExceptionInInitializerError e) {
            System.out.println(e.getCause());
        }
    }

    static void nullMessages(Awkward parameter, Awkward reassigned) {
        Awkward local = nobody;
        reassigned = local;
        for (int i = 0; i < 5; i++) {
            try {
                System.out.println(i == 0 ? parameter.numbers[0]
                        : i == 1 ? local.numbers[0]
                        : i == 2 ? reassigned.numbers[0]
                        : i == 3 ? nobody.numbers[0] : (new int[1][])[0][0]);
            } catch (NullPointerException e) {
                System.out.println(e.getMessage() + " at " + e.getStackTrace()[0]);
            }
        }
    }

    int hooked(long first, boolean fails, String third) {
        if (fails) {
            throw new IllegalStateException();
        }
        return third.length();
    }

    static void hooks(Awkward target) {
        System.out.println(target.hooked(7, false, "ok"));
        try {
            target.hooked(8, true, "no");
        } catch (IllegalStateException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) {
        superArgumentThrows();
        superThrows();
        freshParent();
        conditionalArgument(args.length);
        catchesItsOwn();
        unwinds();
        results();
        arrays();
        lambda();
        initialiser();
        nullMessages(null, null);
        hooks(new Awkward());
    }
}
