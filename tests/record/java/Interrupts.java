import java.io.File;
import java.lang.reflect.Proxy;

/** Prints a line at each SIGINT, until the file "done" appears. */
public final class Interrupts
{
    public static void main(String[] args) throws Exception
    {
        // By reflection, since javac warns of any use of sun.misc.
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object printer = Proxy.newProxyInstance(
            Interrupts.class.getClassLoader(), new Class<?>[] {handler}, (self, method, values) -> {
                System.out.println("interrupt");
                return null;
            });
        signal.getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance("INT"), printer);
        Subject.awaitFile(new File("done"));
    }
}
