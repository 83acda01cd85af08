import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;

/** Calls each public static method of these class files with 0 to 3, and prints the outcomes. */
public final class RunGenerated {
    private RunGenerated() {}

    public static void main(String[] files) throws ReflectiveOperationException {
        for (String file : files) {
            String name = file.replaceAll(".*/|\\.class$", "");
            Method[] methods = Class.forName(name).getDeclaredMethods();
            Arrays.sort(methods, Comparator.comparing(Method::getName));
            for (Method method : methods) {
                StringBuilder line = new StringBuilder(name + "." + method.getName());
                for (int argument = 0; argument < 4; argument++) {
                    line.append(' ');
                    try {
                        line.append(method.invoke(null, argument));
                    } catch (InvocationTargetException e) {
                        line.append(e.getCause().getClass().getSimpleName());
                    }
                }
                System.out.println(line);
            }
        }
    }
}
