import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.function.Supplier;

/** An agent that changes a class of its own program in each way that agents do. */
public final class Patcher {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Label {
        String value() default "";
    }

    @Retention(RetentionPolicy.RUNTIME)
    @java.lang.annotation.Target(ElementType.TYPE_USE)
    @interface TypeLabel {
        String value();
    }

    /** Each part that is no instruction has four letters of its own, for a Replacer to find. */
    @Label("cls0")
    static final class Parts {
        @Label("fld0")
        static @TypeLabel("typ0") String field;

        @Label("mth0")
        static String caught(@Label("par0") int unused) {
            try {
                throw new Thrown();
            } catch (Exc0 e) {
                return "exc0";
            } catch (RuntimeException e) {
                return "exc1";
            }
        }

        static String call() {
            Supplier<String> supplier = Patcher::dyn0;
            return supplier.get();
        }
    }

    @SuppressWarnings("serial")
    static class Exc0 extends RuntimeException {}

    @SuppressWarnings("serial")
    static final class Exc1 extends RuntimeException {}

    @SuppressWarnings("serial")
    static final class Thrown extends Exc0 {}

    static String dyn0() {
        return "dyn0";
    }

    static String dyn1() {
        return "dyn1";
    }

    static String describeParts() throws ReflectiveOperationException {
        Field field = Parts.class.getDeclaredField("field");
        Method method = Parts.class.getDeclaredMethod("caught", int.class);
        return String.join(
                " ",
                Parts.class.getAnnotation(Label.class).value(),
                field.getAnnotation(Label.class).value(),
                field.getAnnotatedType().getAnnotation(TypeLabel.class).value(),
                method.getAnnotation(Label.class).value(),
                ((Label) method.getParameterAnnotations()[0][0]).value(),
                Parts.caught(0),
                Parts.call());
    }

    static final class Target {
        static int spare;

        static String text() {
            return "AAAA";
        }
    }

    static final class Bystander {
        static void pass() {}
    }

    static final class Replacer implements ClassFileTransformer {
        final String from;
        final String to;

        Replacer(String change) {
            from = change.substring(0, 4);
            to = change.substring(5);
        }

        @Override
        public byte[] transform(
                ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
            return old == Target.class || old == Parts.class ? replace(file, from, to) : null;
        }
    }

    static Instrumentation jvm;
    static Thread racer;
    static volatile boolean racing;
    static volatile String loss = "none lost";

    public static void premain(String options, Instrumentation instrumentation) {
        jvm = instrumentation;
    }

    static byte[] replace(byte[] file, String from, String to) {
        return new String(file, ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
    }

    static byte[] version(String text) throws Exception {
        return replace(Console.classFile("Patcher$Target"), "AAAA", text);
    }

    static void swap(byte[] file) throws Exception {
        jvm.redefineClasses(new ClassDefinition(Target.class, file));
    }

    static void race() {
        try {
            for (int i = 0; racing; i++) {
                String text = Integer.toString(1000 + i % 9000);
                swap(version(text));
                Thread.sleep(i % 8);
                if (!Target.text().equals(text)) loss = "lost " + text;
            }
        } catch (Exception e) {
            loss = e.toString();
        }
    }

    static Object obey(String verb, String operand) throws Exception {
        switch (verb) {
            case "swap":
                swap(version(operand));
                break;
            case "swap-badly":
                try {
                    swap(replace(version(operand), "spare", "other"));
                } catch (UnsupportedOperationException expected) {
                    break;
                }
                return "accepted";
            case "transform":
            case "transform-once":
                Replacer replacer = new Replacer(operand);
                jvm.addTransformer(replacer, true);
                jvm.retransformClasses(Target.class);
                if (verb.endsWith("once")) jvm.removeTransformer(replacer);
                break;
            case "transform-parts-once":
                Replacer passing = new Replacer(operand);
                jvm.addTransformer(passing, true);
                jvm.retransformClasses(Parts.class);
                jvm.removeTransformer(passing);
                return describeParts();
            case "parts":
                return describeParts();
            case "retransform":
                jvm.retransformClasses(Target.class);
                break;
            case "heat":
                for (int i = 0; i < 40_000_000; i++) Target.text();
                break;
            case "race":
                racing = true;
                racer = new Thread(Patcher::race);
                racer.start();
                break;
            case "rest":
                racing = false;
                racer.join();
                return loss;
            default:
        }
        Bystander.pass();
        return Target.text();
    }

    public static void main(String[] args) throws Exception {
        Console.serve(Patcher::obey);
    }
}
