import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.util.Printer;

/** Prints what each table in the code of {@link #sample} points at, in a copy of this class. */
public final class Annotated {
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Mark {
        String[] value();
    }

    private Annotated() {}

    static int sample(Object value) {
        try {
            @Mark("local") String text = (@Mark("cast") String) value;
            return text.length();
        } catch (@Mark("catch") ClassCastException e) {
            return new @Mark("new") StringBuilder().length();
        }
    }

    private static String opcodeAt(AbstractInsnNode node) {
        return node.getOpcode() < 0 ? opcodeAt(node.getNext()) : Printer.OPCODES[node.getOpcode()];
    }

    private static void describe(MethodNode method) {
        method.visibleLocalVariableAnnotations.forEach(mark -> System.out.println(
                mark.values + " slot " + mark.index + " from " + opcodeAt(mark.start.get(0))));
        method.tryCatchBlocks.stream()
                .filter(block -> block.visibleTypeAnnotations != null)
                .forEach(block -> System.out.println("[value, [catch]] " + block.type));
        for (AbstractInsnNode node : method.instructions) {
            if (node.visibleTypeAnnotations != null) {
                System.out.println(
                        node.visibleTypeAnnotations.get(0).values + " " + opcodeAt(node));
            }
        }
        method.localVariables.stream()
                .filter(local -> local.index > 0)
                .forEach(local -> System.out.println(
                        local.name + " slot " + local.index + " from " + opcodeAt(local.start)));
    }

    public static void main(String[] args) throws IOException {
        ClassNode copy = new ClassNode();
        new ClassReader(Files.readAllBytes(Paths.get(args[0]))).accept(copy, 0);
        copy.methods.stream()
                .filter(method -> method.name.equals("sample"))
                .forEach(Annotated::describe);
    }
}
