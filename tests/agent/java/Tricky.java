import java.util.Objects;
import java.util.function.IntUnaryOperator;

/** Every awkward way into and out of a method. */
public final class Tricky {
    static final int SEED = fibonacci(10);

    static class Parent {
        Parent(int n) {
            if (n % 3 == 0) throw new IllegalStateException();
        }
    }

    static final class Child extends Parent implements Comparable<Child> {
        Child(int n) {
            super(checked(n));
        }

        Child() {
            this(1);
        }

        @Override
        public int compareTo(Child other) {
            return 0;
        }
    }

    static final class Broken {
        static final int VALUE = checked(0);
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static int checked(int n) {
        return 5 / (n % 5);
    }

    static synchronized int unwind(int depth) {
        try {
            return depth == 0 ? checked(0) : unwind(depth - 1);
        } finally {
            fibonacci(1);
        }
    }

    static int catchesItsOwn() {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            return 1;
        }
    }

    static void afterFailure() {}

    static void construct(int n) {
        try {
            Comparable<Child> child = new Child(n);
            child.compareTo(new Child());
        } catch (IllegalStateException | ArithmeticException e) {
            afterFailure();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        IntUnaryOperator lambda = n -> n + catchesItsOwn();
        int sum = SEED;
        for (int n = 0; n < 30; n++) {
            construct(n);
            sum = lambda.applyAsInt(sum);
        }
        try {
            sum += Broken.VALUE;
        } catch (ExceptionInInitializerError e) {
            sum++;
        }
        Thread dying = new Thread(() -> unwind(20));
        // No counted code, since JVMTI takes each return in such a handler for a throw.
        dying.setUncaughtExceptionHandler(Objects::equals);
        dying.start();
        dying.join();
        System.out.println(sum);
    }
}
