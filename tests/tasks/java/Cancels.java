import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;

/** One worker makes 200,000 tiny forks, and cancels every hundredth. Prints how many ran. */
public final class Cancels extends RecursiveAction
{
    private static final long serialVersionUID = 1;
    static int runs;

    @Override protected void compute()
    {
        runs++;
    }

    public static void main(String[] args) throws Exception
    {
        new ForkJoinPool(1)
            .submit(() -> {
                for (int i = 0; i < 200_000; i++) {
                    Cancels task = new Cancels();
                    task.fork();
                    if (i % 100 == 99) {
                        task.cancel(false);
                    }
                    task.quietlyJoin();
                }
            })
            .get();
        System.out.println(runs);
    }
}
