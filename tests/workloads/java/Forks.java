import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;

/** Usage: Forks N. Prints the Nth Fibonacci number, which takes one fork less than the next. */
public final class Forks extends RecursiveTask<Integer> {
    private static final long serialVersionUID = 1;
    private final int n;

    private Forks(int n) {
        this.n = n;
    }

    @Override
    protected Integer compute() {
        if (n < 2) {
            return n;
        }
        Forks larger = new Forks(n - 1);
        larger.fork();
        return new Forks(n - 2).compute() + larger.join();
    }

    public static void main(String[] args) {
        System.out.println(new ForkJoinPool(2).invoke(new Forks(Integer.parseInt(args[0]))));
    }
}
