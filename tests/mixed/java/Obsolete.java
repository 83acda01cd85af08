import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Many threads wake at once in a method that has just been redefined, and some stacks go bad. */
public final class Obsolete
{
    static final int THREADS = 16;
    static final CyclicBarrier ASLEEP = new CyclicBarrier(THREADS + 1);
    static volatile int redefinitions;

    static final class Changing
    {
        static int doze() throws Exception
        {
            int seen = redefinitions;
            ASLEEP.await();
            while (seen == redefinitions)
                Thread.sleep(1);
            return 0x5a5a;
        }
    }

    static byte[] classFile() throws IOException
    {
        try (InputStream in = Obsolete.class.getResourceAsStream("Obsolete$Changing.class")) {
            byte[] file = new byte[in.available()];
            new DataInputStream(in).readFully(file);
            return file;
        }
    }

    public static void main(String[] args) throws Exception
    {
        byte[] file = classFile();
        int constant = new String(file, "ISO-8859-1").lastIndexOf("\u0011ZZ") + 1;
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        Meddler.spoilStacks(true);
        while (Meddler.spoilStacks(false) < 20) {
            List<Future<Integer>> dozes = new ArrayList<>();
            for (int i = 0; i < THREADS; i++)
                dozes.add(threads.submit(Changing::doze));
            ASLEEP.await();
            file[constant]++;
            if (Meddler.redefine(Changing.class, file) != 0)
                throw new IllegalStateException();
            Thread.sleep(2);
            redefinitions++;
            for (Future<Integer> doze : dozes)
                doze.get();
        }
        threads.shutdown();
        System.out.println("survived");
    }
}
