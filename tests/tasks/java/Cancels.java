import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;

/** Two pools in turn make 200,000 tiny forks, and cancel some. Prints how many ran in each. */
public final class Cancels extends RecursiveAction
{
    private static final long serialVersionUID = 1;
    static int runs;

    @Override protected void compute()
    {
        runs++;
    }

    static void fork(int forksToACancel) throws Exception
    {
        runs = 0;
        new ForkJoinPool(1)
            .submit(() -> {
                for (int i = 1; i <= 200_000; i++) {
                    Cancels task = new Cancels();
                    task.fork();
                    if (i % forksToACancel == 0) {
                        task.cancel(false);
                    }
                    task.quietlyJoin();
                }
            })
            .get();
        System.out.println(runs);
    }

    public static void main(String[] args) throws Exception
    {
        fork(100);
        fork(40);
        new Cancels().cancel(false);
    }
}
