package java.lang;

/** Probes that do nothing, so that a JVM can start with all of its own classes rewritten. */
public final class IdleProbes
{
    private IdleProbes()
    {
    }

    public static int enter(int id)
    {
        return 0;
    }
    public static int enterOn(Object self, int id)
    {
        return 0;
    }
    public static void constructed(Object self, int depth)
    {
    }
    public static void exit(int depth)
    {
    }
    public static void thrown(Throwable exception, int depth)
    {
    }
    public static void caught(Throwable exception, int depth)
    {
    }
    public static void array(Object array)
    {
    }
    public static void checkStack()
    {
    }
    public static void leaf(int id)
    {
    }
    public static void leafThrown(Throwable exception, int id)
    {
    }
    public static void before()
    {
    }
    public static void before(Object self)
    {
    }
    public static void after()
    {
    }
    public static void after(Object self)
    {
    }

    public static void aroundCall(Object first, Object second, Object third, long value, int number)
    {
    }
}
