import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The probe class for tests without an agent, for one thread. It prints a line on stderr for each
 * call that main makes: "name(" at entry, ")" at exit, "!Type)" at an exit by exception, "^Type" at
 * a handler, and "?)" for a call that had no exit probe. With -Dfail=true, guarded probes throw.
 */
public final class Probes
{
    private static final boolean FAIL = Boolean.getBoolean("fail");
    private static final Map<Integer, String> NAMES = readNames();
    private static final List<String> LINE = new ArrayList<>();
    private static int depth;

    private Probes()
    {
    }

    private static Map<Integer, String> readNames()
    {
        Map<Integer, String> names = new HashMap<>();
        try {
            for (String line : Files.readAllLines(Paths.get(System.getProperty("methods")))) {
                String[] words = line.split(" ");
                if (!words[0].equals("skipped")) {
                    String shortName = words[1].replaceAll(".*\\$|^\\w+\\.(?=\\w)", "");
                    names.put(Integer.valueOf(words[0]), shortName);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(Probes::endLine));
        return names;
    }

    private static void endLine()
    {
        System.err.println(String.join(" ", LINE));
        LINE.clear();
    }

    private static void log(String event)
    {
        if (FAIL) {
            throw new StackOverflowError("from a probe");
        }
        LINE.add(event);
    }

    private static void unwindTo(int frame)
    {
        for (; frame >= 0 && depth > frame; depth--) {
            log("?)");
        }
    }

    private static void leave(String event, int frame)
    {
        unwindTo(frame);
        log(event);
        if (frame >= 0 && --depth == 1) {
            endLine();
        }
    }

    private static String typeOf(Object value)
    {
        return value.getClass().getSimpleName();
    }

    public static int enter(int id)
    {
        if (depth == 1) {
            endLine();
        }
        LINE.add(NAMES.get(id) + "(");
        return ++depth;
    }

    public static int enterOn(Object self, int id)
    {
        int frame = enter(id);
        LINE.add("@" + typeOf(self));
        return frame;
    }

    public static void constructed(Object self, int frame)
    {
        LINE.add(frame == depth ? "@" + typeOf(self) : "@wrong-depth");
    }

    public static void checkStack()
    {
    }

    public static void leaf(int id)
    {
        LINE.add(NAMES.get(id) + "()");
    }

    public static void leafThrown(Throwable exception, int id)
    {
        log(NAMES.get(id) + "(!" + typeOf(exception) + ")");
    }

    public static void exit(int frame)
    {
        leave(")", frame);
    }

    public static void thrown(Throwable exception, int frame)
    {
        leave("!" + typeOf(exception) + ")", frame);
    }

    public static void caught(Throwable exception, int frame)
    {
        unwindTo(frame);
        log("^" + typeOf(exception));
    }

    public static void array(Object array)
    {
        LINE.add(typeOf(array));
    }

    public static void before()
    {
        log("before");
    }

    public static void before(Object self)
    {
        log("before:" + typeOf(self));
    }

    public static void before(Object third, Object self, long first, boolean second)
    {
        log("before:" + third + "," + typeOf(self) + "," + first + "," + second);
    }

    public static void after()
    {
        log("after");
    }

    public static void failed()
    {
        log("failed");
    }

    public static void after(Object self)
    {
        log("after:" + typeOf(self));
    }

    public static void aroundCall(Object first, Object second, Object third, long value, int number)
    {
    }
}
