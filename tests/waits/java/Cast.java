import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;

/** Starts a scene's threads, which are virtual with -Dkind=virtual, and keeps them in order. */
final class Cast {
    interface Part {
        void play() throws Exception;
    }

    interface Cue {
        boolean given();
    }

    private Cast() {}

    static Thread start(String name, Part part) throws ReflectiveOperationException {
        Runnable task = () -> {
            try {
                part.play();
            } catch (InterruptedException expected) {
                // An interrupt ends a part.
            } catch (Exception failure) {
                throw new AssertionError(failure);
            }
        };
        Thread thread = "virtual".equals(System.getProperty("kind")) ? virtual(task) : new Thread(task);
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Starts a thread, and returns once it has stopped running. */
    static Thread stall(String name, Part part) throws ReflectiveOperationException {
        Thread thread = start(name, part);
        untilStalled(thread);
        return thread;
    }

    /** Twice, since a platform thread is BLOCKED a moment before the JVM says so to an agent. */
    static void untilStalled(Thread thread) {
        for (int i = 0; i < 2; i++) {
            LockSupport.parkNanos(10_000_000);
            until(() -> thread.getState() != Thread.State.RUNNABLE);
        }
    }

    static void until(Cue cue) {
        while (!cue.given()) {
            LockSupport.parkNanos(1_000_000);
        }
    }

    private static Thread virtual(Runnable task) throws ReflectiveOperationException {
        Method unstarted = Class.forName("java.lang.Thread$Builder").getMethod("unstarted", Runnable.class);
        return (Thread) unstarted.invoke(Thread.class.getMethod("ofVirtual").invoke(null), task);
    }
}
