import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Its own agent. Runs one class redefined, and loaded again and again, with its lines moved. */
public final class Shifting extends ClassLoader {
    public static final class Nap implements Callable<Long> {
        @Override
        public Long call() throws InterruptedException {
            long sum = 0;
            for (long end = System.nanoTime() + 10_000_000; System.nanoTime() < end;) {
                sum++;
            }
            Thread.sleep(3); // site: nap
            return sum;
        }
    }

    private static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    private static byte[] shifted(int lines) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader("Shifting$Nap").accept(new ClassVisitor(Opcodes.ASM7, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new MethodVisitor(Opcodes.ASM7, super.visitMethod(access, name, type, generic, thrown)) {
                    @Override
                    public void visitLineNumber(int line, Label start) {
                        super.visitLineNumber(line + lines, start);
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }

    private static WeakReference<Class<?>> runCopy(byte[] bytes) throws Exception {
        Class<?> copy = new Shifting().defineClass("Shifting$Nap", bytes, 0, bytes.length);
        ((Callable<?>) copy.getConstructor().newInstance()).call();
        return new WeakReference<>(copy);
    }

    public static void main(String[] args) throws Exception {
        for (int lines = 1000; lines <= 8000; lines += 1000) {
            for (WeakReference<Class<?>> copy = runCopy(shifted(lines)); copy.get() != null;) {
                System.gc();
            }
        }
        for (int lines = 0; lines <= 20_000; lines += 10_000) {
            if (lines > 0) {
                instrumentation.redefineClasses(new ClassDefinition(Nap.class, shifted(lines)));
            }
            new Nap().call();
        }
    }
}
