package shop;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import java.util.concurrent.Callable;

/** Has each thing that reflection can see of a class. It is compiled with -parameters. */
@Till.Label("till")
public class Till<@Till.Sure T> implements Callable<@Till.Sure Object> {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
    @interface Sure {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Label {
        String value() default "none";
    }

    interface Ledger {
        void post(long cents, String account);
    }

    enum Coin {
        PENNY(1);

        Coin(int worth) {}
    }

    class Drawer {
        Drawer(@Label final int slots) {}
    }

    @Label List<@Sure String> names;

    @Label
    <E extends Exception> @Sure T pay(final int amount, @Label List<@Sure String> payees) throws @Sure E {
        return null;
    }

    void pay(long cents) {}

    static native void ring(int times);

    @Override
    public Object call() {
        pay(1);
        return new Throwable().getStackTrace()[0];
    }
}
