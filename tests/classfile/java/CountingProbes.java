/** Probes that only keep the depth, for programs that run hot or overflow the stack. */
public final class CountingProbes
{
    private static int depth;
    private static long misnested;

    static
    {
        Runtime.getRuntime().addShutdownHook(
            new Thread(() -> System.err.println("depth " + depth + ", misnested " + misnested)));
    }

    private CountingProbes()
    {
    }

    public static int enter(int id)
    {
        return ++depth;
    }

    public static void exit(int frame)
    {
        caught(null, frame);
        depth--;
    }

    public static void thrown(Throwable exception, int frame)
    {
        exit(frame);
    }

    public static void caught(Throwable exception, int frame)
    {
        if (frame > depth) {
            misnested++;
        }
        depth = frame;
    }

    public static void aroundCall(Object first, Object second, Object third, long value, int number)
    {
    }
}
