import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;

/**
 * Usage: Forks N [main]. Prints the Nth Fibonacci number, which takes one fork less than the next.
 * It runs in a pool of two, or else on the main thread with the common pool.
 */
public final class Forks extends RecursiveTask<Integer>
{
    private static final long serialVersionUID = 1;
    private final int n;

    private Forks(int n)
    {
        this.n = n;
    }

    @Override protected Integer compute()
    {
        if (n < 2) {
            return n;
        }
        Forks larger = new Forks(n - 1);
        larger.fork();
        return new Forks(n - 2).compute() + larger.join();
    }

    public static void main(String[] args)
    {
        Forks root = new Forks(Integer.parseInt(args[0]));
        System.out.println(args.length > 1 ? root.invoke() : new ForkJoinPool(2).invoke(root));
    }
}
