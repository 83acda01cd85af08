import java.lang.reflect.Method;
import java.security.Permission;
import java.security.ProtectionDomain;

/** A security manager whose check of packages calls a class of another protection domain. */
@SuppressWarnings("removal")
public final class Guarded extends SecurityManager {
    public static final class Rule {
        public static void apply() {}
    }

    public static final class Job {
        public static void run() {}
    }

    static final class Loader extends ClassLoader {
        Loader() {
            super(null);
        }

        Method define(String name, String method) throws Exception {
            byte[] file = Console.classFile(name);
            ProtectionDomain domain = new ProtectionDomain(null, null);
            return defineClass(name, file, 0, file.length, domain).getMethod(method);
        }
    }

    static Method rule;
    static Method job;
    static volatile boolean forbids;

    @Override
    public void checkPermission(Permission permission) {}

    @Override
    public void checkPackageAccess(String name) {
        if (!name.equals("java.lang")) return;
        if (forbids && !Thread.currentThread().getName().equals("main"))
            throw new SecurityException(name);
        try {
            rule.invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static Object obey(String verb, String operand) throws Exception {
        if (verb.equals("guard")) System.setSecurityManager(new Guarded());
        if (verb.equals("load")) job = new Loader().define("Guarded$Job", "run");
        forbids |= verb.equals("forbid");
        if (job != null) job.invoke(null);
        return "ran";
    }

    public static void main(String[] args) throws Exception {
        rule = new Loader().define("Guarded$Rule", "apply");
        // The JVM asks the manager about each class that the manager's own code resolves.
        Thread.currentThread().getName().equals(ReflectiveOperationException.class.getName());
        new SecurityException().addSuppressed(new IllegalStateException());
        Console.serve(Guarded::obey);
    }
}
