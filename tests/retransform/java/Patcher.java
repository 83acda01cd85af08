import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** An agent that changes a class of its own program in each way that agents do. */
public final class Patcher {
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
            return old == Target.class ? replace(file, from, to) : null;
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
