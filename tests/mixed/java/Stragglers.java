import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.ForkJoinTask;

/**
 * Keeps threads inside the agent as a recording ends. It obeys each line of input, and echoes it.
 */
public final class Stragglers
{
    interface Work
    {
        void run() throws Exception;
    }

    static final List<Thread> THREADS = new ArrayList<>();
    static final List<Object> BALLAST = new LinkedList<>();
    static volatile boolean ending;

    static void repeat(Work work)
    {
        Thread thread = new Thread(() -> {
            try {
                while (!ending)
                    work.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        THREADS.add(thread);
        thread.start();
    }

    /** The JVM is nearly always in a pause, which finds these threads in the hooks of tasks. */
    static void collect()
    {
        for (int i = 0; i < 2_000_000; i++)
            BALLAST.add(new Object());
        for (int i = 0; i < 4; i++)
            repeat(() -> ForkJoinTask.adapt(() -> {}).fork().join());
        repeat(() -> {
            System.gc();
            Thread.sleep(1);
        });
    }

    public static void main(String[] args) throws Exception
    {
        BufferedReader in =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Thread sampler = null;
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            if (line.equals("spin")) {
                for (int i = 0; i < 4; i++)
                    repeat(() -> {});
            } else if (line.equals("collect")) {
                collect();
            } else if (line.equals("suspend")) {
                while ((sampler = Meddler.find("JRastro sampler")) == null)
                    Thread.sleep(10);
                Meddler.suspend(sampler);
                // That takes effect in its next round, at its first call to the JVM.
                Thread.sleep(300);
            } else if (line.equals("resume")) {
                Meddler.resume(sampler);
                sampler.join();
            } else if (line.equals("end")) {
                ending = true;
                for (Thread thread : THREADS)
                    thread.join();
            }
            System.out.println(line);
        }
    }
}
