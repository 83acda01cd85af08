import static org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Writes classes that no Java compiler would into a directory, for {@link RunGenerated}. */
public final class GenerateClasses {
    private static final String OBJECT = "java/lang/Object";

    private final ClassWriter writer;
    private final String name;

    private GenerateClasses(String name, int version, int flags) {
        this.name = name;
        writer = new ClassWriter(flags);
        writer.visit(version, ACC_PUBLIC | ACC_SUPER, name, null, OBJECT, null);
    }

    private static GenerateClasses withFrames(String name) {
        return new GenerateClasses(name, V1_8, ClassWriter.COMPUTE_FRAMES);
    }

    private static GenerateClasses withoutFrames(String name, int version) {
        return new GenerateClasses(name, version, ClassWriter.COMPUTE_MAXS);
    }

    private GenerateClasses add(
            int access, String method, String type, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(access, method, type, null, null);
        body.accept(code);
        code.visitMaxs(0, 0);
        return this;
    }

    private GenerateClasses method(String method, Consumer<MethodVisitor> body) {
        return add(ACC_PUBLIC | ACC_STATIC, method, "(I)I", body);
    }

    /** Adds a constructor that takes an int, and a method that calls it. */
    private GenerateClasses constructor(Consumer<MethodVisitor> body) {
        return add(ACC_PUBLIC, "<init>", "(I)V", body).method("construct", code -> {
            code.visitTypeInsn(NEW, name);
            code.visitVarInsn(ILOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
            returns(code, 1);
        });
    }

    private void save(String directory) throws IOException {
        Files.write(Paths.get(directory, name + ".class"), writer.toByteArray());
    }

    private static void ops(MethodVisitor code, int... opcodes) {
        for (int opcode : opcodes) {
            code.visitInsn(opcode);
        }
    }

    private static void nops(MethodVisitor code, int count) {
        ops(code, new int[count]);
    }

    private static void returns(MethodVisitor code, int value) {
        code.visitIntInsn(SIPUSH, value);
        code.visitInsn(IRETURN);
    }

    private static void ifZero(MethodVisitor code, int slot, Runnable body) {
        Label end = new Label();
        code.visitVarInsn(ILOAD, slot);
        code.visitJumpInsn(IFNE, end);
        body.run();
        code.visitLabel(end);
    }

    private static void callSuper(MethodVisitor code) {
        code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    }

    private static Consumer<MethodVisitor> switchAfter(int padding, boolean dense) {
        return code -> {
            Label[] cases = {new Label(), new Label(), new Label()};
            ifZero(code, 0, () -> returns(code, 10));
            nops(code, padding);
            code.visitVarInsn(ILOAD, 0);
            if (dense) {
                code.visitTableSwitchInsn(1, 2, cases[2], cases[0], cases[1]);
            } else {
                int[] keys = padding == 0 ? new int[0] : new int[] {2, 1000};
                code.visitLookupSwitchInsn(cases[2], keys, Arrays.copyOf(cases, keys.length));
            }
            for (int i = 0; i < cases.length; i++) {
                code.visitLabel(cases[i]);
                returns(code, 11 + i);
            }
        };
    }

    /** One branch over some returns and some padding. */
    private static Consumer<MethodVisitor> branchOver(int padding, int returnCount) {
        return code -> {
            ifZero(code, 0, () -> {
                for (int i = 0; i < returnCount; i++) {
                    ifZero(code, 0, () -> returns(code, 1));
                }
                nops(code, padding);
            });
            returns(code, 2);
        };
    }

    private static Consumer<MethodVisitor> ofSize(int size) {
        return code -> {
            nops(code, size - 4);
            returns(code, 3);
        };
    }

    private static void farReturn(MethodVisitor code) {
        ifZero(code, 0, () -> returns(code, 1));
        ofSize(40_000).accept(code);
    }

    private static Consumer<MethodVisitor> usesSlot(int slot) {
        return code -> {
            code.visitVarInsn(ILOAD, 0);
            code.visitVarInsn(ISTORE, slot);
            code.visitIincInsn(slot, -1);
            ifZero(code, slot, () -> returns(code, 1));
            returns(code, 2);
        };
    }

    private static void returnOnFullStack(MethodVisitor code) {
        ifZero(code, 0, () -> {
            ops(code, LCONST_1, ACONST_NULL);
            returns(code, 1);
        });
        returns(code, 2);
    }

    /** A verifier that merges the two results would try to load their classes. */
    private static void missingClasses(MethodVisitor code) {
        for (String missing : new String[] {"Missing", "AlsoMissing"}) {
            ifZero(code, 0, () -> {
                ops(code, ACONST_NULL);
                code.visitTypeInsn(CHECKCAST, missing);
                ops(code, ARETURN);
            });
        }
        ops(code, ACONST_NULL, ARETURN);
    }

    /** Divides by the argument, then falls into the handler of that division. */
    private static void fallIntoHandler(MethodVisitor code) {
        Label start = new Label();
        Label handler = new Label();
        code.visitTryCatchBlock(start, handler, handler, "java/lang/ArithmeticException");
        code.visitLabel(start);
        ops(code, ICONST_1);
        code.visitVarInsn(ILOAD, 0);
        ops(code, IDIV, POP);
        code.visitLdcInsn("not an exception");
        code.visitLabel(handler);
        code.visitTypeInsn(INSTANCEOF, "java/lang/String");
        ops(code, IRETURN);
    }

    /** try { return 6 / argument; } finally { argument++; }, as javac 1.1 compiled it. */
    private static void subroutine(MethodVisitor code) {
        Label start = new Label();
        Label handler = new Label();
        Label routine = new Label();
        code.visitTryCatchBlock(start, handler, handler, null);
        code.visitLabel(start);
        code.visitIntInsn(BIPUSH, 6);
        code.visitVarInsn(ILOAD, 0);
        ops(code, IDIV);
        code.visitVarInsn(ISTORE, 1);
        code.visitJumpInsn(JSR, routine);
        code.visitVarInsn(ILOAD, 1);
        ops(code, IRETURN);
        code.visitLabel(handler);
        code.visitVarInsn(ASTORE, 2);
        code.visitJumpInsn(JSR, routine);
        code.visitVarInsn(ALOAD, 2);
        ops(code, ATHROW);
        code.visitLabel(routine);
        code.visitVarInsn(ASTORE, 3);
        code.visitIincInsn(0, -1);
        ifZero(code, 0, () -> returns(code, 99));
        code.visitVarInsn(RET, 3);
    }

    /** Calls super() on either of two paths: through a copy in a local, or through the stack. */
    private static void twoSuperCalls(MethodVisitor code) {
        ifZero(code, 1, () -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitVarInsn(ASTORE, 2);
            code.visitVarInsn(ALOAD, 2);
            callSuper(code);
            ops(code, RETURN);
        });
        code.visitTypeInsn(NEW, OBJECT);
        code.visitVarInsn(ALOAD, 0);
        ops(code, SWAP, DUP_X1);
        callSuper(code);
        callSuper(code);
        ops(code, POP, RETURN);
    }

    /** The code after super() comes first, and the code before it divides by argument - 1. */
    private static void superComesLast(MethodVisitor code) {
        Label before = new Label();
        Label after = new Label();
        code.visitJumpInsn(GOTO, before);
        code.visitLabel(after);
        ops(code, RETURN);
        code.visitLabel(before);
        ops(code, ICONST_1);
        code.visitVarInsn(ILOAD, 1);
        ops(code, ICONST_1, ISUB, IDIV, POP);
        code.visitVarInsn(ALOAD, 0);
        callSuper(code);
        code.visitJumpInsn(GOTO, after);
    }

    private static void catchBeforeSuper(MethodVisitor code) {
        Label start = new Label();
        Label end = new Label();
        Label handler = new Label();
        Label done = new Label();
        code.visitTryCatchBlock(start, end, handler, "java/lang/ArithmeticException");
        code.visitLabel(start);
        ops(code, ICONST_1);
        code.visitVarInsn(ILOAD, 1);
        ops(code, IDIV, POP);
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, done);
        code.visitLabel(handler);
        ops(code, POP);
        code.visitLabel(done);
        code.visitVarInsn(ALOAD, 0);
        callSuper(code);
        ops(code, RETURN);
    }

    private static void overwritesThis(MethodVisitor code) {
        code.visitVarInsn(ALOAD, 0);
        ops(code, ACONST_NULL);
        code.visitVarInsn(ASTORE, 0);
        callSuper(code);
        ops(code, RETURN);
    }

    private static GenerateClasses switches() {
        GenerateClasses switches = withFrames("Switches");
        for (int padding = 0; padding < 4; padding++) {
            switches.method("dense" + padding, switchAfter(padding, true));
            switches.method("sparse" + padding, switchAfter(padding, false));
        }
        return switches.method("framesApart", code -> {
            ifZero(code, 0, () -> nops(code, 1));
            ifZero(code, 0, () -> ofSize(58).accept(code));
            returns(code, 2);
        });
    }

    private static GenerateClasses limits() {
        return withFrames("Limits")
                .method("longBranch", branchOver(31_900, 100))
                .method("farReturn", GenerateClasses::farReturn)
                .method("nearlyFull", ofSize(65_530))
                .method("nearlyHuge", ofSize(7_995))
                .method("huge", ofSize(8_001))
                .method("manyReturns", branchOver(0, 700))
                .method("wideLocals", usesSlot(300))
                .method("allLocals", usesSlot(65_534));
    }

    private static GenerateClasses fullPool() {
        GenerateClasses full = withFrames("FullPool").method("run", ofSize(4));
        int filler = 0;
        while (full.writer.newConst(filler) < 65_530) {
            filler++;
        }
        return full;
    }

    private GenerateClasses oddFlow() {
        return method("fullStack", GenerateClasses::returnOnFullStack)
                .method("fallIntoHandler", GenerateClasses::fallIntoHandler);
    }

    public static void main(String[] args) throws IOException {
        GenerateClasses[] classes = {
            switches(),
            limits(),
            fullPool(),
            withoutFrames("Version45", V1_1).method("subroutine", GenerateClasses::subroutine)
                    .oddFlow().constructor(GenerateClasses::twoSuperCalls),
            withoutFrames("Version49", V1_5).constructor(GenerateClasses::catchBeforeSuper)
                    .add(ACC_PUBLIC | ACC_STATIC, "missingClasses", "(I)Ljava/lang/Runnable;",
                            GenerateClasses::missingClasses),
            withoutFrames("Version50", V1_6).method("subroutine", GenerateClasses::subroutine)
                    .method("straight", ofSize(4)).constructor(GenerateClasses::superComesLast),
            withFrames("TwoSuperCalls").oddFlow().constructor(GenerateClasses::twoSuperCalls),
            withFrames("SuperComesLast").constructor(GenerateClasses::superComesLast),
            withFrames("CatchBeforeSuper").constructor(GenerateClasses::catchBeforeSuper),
            withFrames("OverwritesThis").constructor(GenerateClasses::overwritesThis),
        };
        for (GenerateClasses generated : classes) {
            generated.save(args[0]);
        }
    }
}
