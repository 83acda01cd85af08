package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * The probes' critical downcalls, from JDK 21 on. It is in this package to reach linkToNative, the
 * instruction that every downcall ends in. A Linker's method handle would put Java code in front
 * of that, which takes long to make and may have probes itself.
 */
public final class JRastroDowncalls {
    private static final Object ENTER = entryPoint(0);
    private static final Object EXIT = entryPoint(1);
    private static final Object LEAF = entryPoint(2);

    private JRastroDowncalls() {}

    private static native Object entryPoint(int index);

    @Hidden
    @ForceInline
    public static int tryEnter(int method) {
        return MethodHandle.linkToNative(method, ENTER);
    }

    @Hidden
    @ForceInline
    public static int tryExit(int depth) {
        return MethodHandle.linkToNative(depth, EXIT);
    }

    @Hidden
    @ForceInline
    public static int tryLeaf(int method) {
        return MethodHandle.linkToNative(method, LEAF);
    }
}
