import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a plug-in in a loader that hides classes from it, or does more than loaders should. */
public final class Plugins {
    public static final class Plugin implements Runnable {
        @Override
        public void run() {}
    }

    public static final class Helper implements Runnable {
        @Override
        public void run() {}
    }

    static class Loader extends ClassLoader {
        final List<String> asked = new ArrayList<>();
        final String kind;
        Runnable helper;

        Loader(String kind) {
            this.kind = kind;
        }

        Runnable define(String name) {
            try {
                byte[] file = Console.classFile(name);
                return (Runnable) defineClass(name, file, 0, file.length).getConstructor().newInstance();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            asked.add(name);
            if (Arrays.asList("java.lang.Object", "java.lang.Runnable").contains(name))
                return Class.forName(name);
            if (kind.equals("hiding") || kind.equals("errors") && name.endsWith("Error"))
                throw new ClassNotFoundException(name);
            if (kind.equals("throwing")) throw new AssertionError(name);
            if (kind.equals("null")) return null;
            if (kind.equals("defining")) {
                if (helper == null) helper = define("Plugins$Helper");
                helper.run();
            }
            return super.loadClass(name, resolve);
        }
    }

    static Loader loader;
    static Runnable plugin;

    static Object obey(String verb, String operand) {
        if (verb.equals("load")) {
            loader = new Loader(operand);
            plugin = loader.define("Plugins$Plugin");
        }
        plugin.run();
        boolean repeats = loader.asked.stream().distinct().count() < loader.asked.size();
        return repeats ? "asked again: " + loader.asked : "ran";
    }

    public static void main(String[] args) throws Exception {
        Console.serve(Plugins::obey);
    }
}
