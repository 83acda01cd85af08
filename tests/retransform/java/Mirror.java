import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Loads every class of some jars, and writes all that reflection says of them to a file. */
public final class Mirror {
    static final List<Class<?>> CLASSES = new ArrayList<>();

    static void load(String jar) throws Exception {
        try (JarFile file = new JarFile(jar)) {
            for (JarEntry entry : Collections.list(file.entries())) {
                if (!entry.getName().matches("[^-]*\\.class")) continue;
                String name = entry.getName().replace(".class", "").replace('/', '.');
                try {
                    Class<?> type = Class.forName(name, false, Mirror.class.getClassLoader());
                    CLASSES.add(type);
                    // This links it. The others stay as a class is that nothing has used yet.
                    if (CLASSES.size() % 2 == 0) type.getDeclaredFields();
                } catch (LinkageError needsAnotherLibrary) {
                    continue;
                }
            }
        }
    }

    /** The answer of a method that older JDKs lack. */
    static Object ask(Object target, String method) throws Exception {
        try {
            return target.getClass().getMethod(method).invoke(target);
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    static String show(Object... items) {
        StringBuilder text = new StringBuilder();
        for (Object item : items) {
            text.append(' ');
            if (item instanceof Object[]) text.append('[').append(show((Object[]) item)).append(']');
            else if (item instanceof AnnotatedType) text.append(((AnnotatedType) item).getType());
            else text.append(item);
            if (item instanceof AnnotatedElement && !(item instanceof Class))
                text.append(Arrays.toString(((AnnotatedElement) item).getDeclaredAnnotations()));
            if (item instanceof AnnotatedParameterizedType)
                text.append(show((Object) ((AnnotatedParameterizedType) item).getAnnotatedActualTypeArguments()));
        }
        return text.toString();
    }

    static String describe(Executable method) {
        String text = show(method.toGenericString(), method, method.getAnnotatedReturnType(),
                method.getAnnotatedExceptionTypes(), method.getAnnotatedParameterTypes(),
                method.getTypeParameters(), method.getParameterAnnotations());
        for (Parameter parameter : method.getParameters())
            text += show(parameter.getName(), parameter.getModifiers());
        return method instanceof Method ? text + show(((Method) method).getDefaultValue()) : text;
    }

    static void describe(Class<?> type, List<String> lines) throws Exception {
        lines.add(show(type.toGenericString(), type.getDeclaredAnnotations(), type.getTypeParameters(),
                type.getAnnotatedSuperclass(), type.getAnnotatedInterfaces(), type.getDeclaredClasses(),
                type.getEnclosingClass(), type.getEnclosingMethod(), ask(type, "getNestHost"),
                ask(type, "getNestMembers"), ask(type, "getPermittedSubclasses")));
        Object[] components = (Object[]) ask(type, "getRecordComponents");
        for (Object component : components != null ? components : new Object[0])
            lines.add(show(type, component, ask(component, "getAnnotatedType")));
        for (Field field : type.getDeclaredFields()) lines.add(show(field, field.getAnnotatedType()));
        for (Executable method : type.getDeclaredMethods()) lines.add(describe(method));
        for (Executable method : type.getDeclaredConstructors()) lines.add(describe(method));
        if (type.getName().startsWith("shop.") && Callable.class.isAssignableFrom(type))
            lines.add(show(type, ((Callable<?>) type.getConstructor().newInstance()).call()));
    }

    static Object write(String file) throws Exception {
        List<String> lines = new ArrayList<>();
        for (Class<?> type : CLASSES) {
            try {
                describe(type, lines);
            } catch (NoClassDefFoundError | TypeNotPresentException needsAnotherLibrary) {
                lines.add(type + " needs another library");
            }
        }
        Collections.sort(lines);
        Files.write(Paths.get(file), lines);
        return CLASSES.size();
    }

    public static void main(String[] args) throws Exception {
        Console.serve((verb, operand) -> {
            if (verb.equals("load")) load(operand);
            return verb.equals("write") ? write(operand) : "ok";
        });
    }
}
