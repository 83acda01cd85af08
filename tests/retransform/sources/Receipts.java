package shop;

import java.util.List;
import java.util.concurrent.Callable;

/** Records, with each kind of annotation that the JVM mishandles, in a sealed family. */
public class Receipts implements Callable<Object> {
    @interface Unseen {}

    sealed interface Receipt permits Plain, Labelled, Typed, Unlabelled {}

    record Plain(int total, List<String> items) implements Receipt {}

    record Labelled(@Till.Label("sum") int total) implements Receipt {}

    record Typed(@Till.Sure String payee, List<@Till.Sure String> items) implements Receipt {}

    record Unlabelled(@Unseen int total, @Unseen int tax) implements Receipt {}

    @Override
    public Object call() {
        return List.of(new Plain(1, null), new Labelled(2), new Typed("a", null), new Unlabelled(3, 4));
    }
}
