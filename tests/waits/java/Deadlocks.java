import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Forms a deadlock of each kind, and one cycle that will time out. Ends when its input does. */
public final class Deadlocks {
    static void cross(String name, Scenes.Guard left, Scenes.Guard right) throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        Thread a = Cast.stall(name + "-a", () -> left.around(() -> {
            go.await();
            right.around(() -> {});
        }));
        Cast.stall(name + "-b", () -> right.around(() -> left.around(() -> {})));
        go.countDown();
        Cast.untilStalled(a);
    }

    /** Both queue for a lock that a third thread holds, and the one that has nothing else wins. */
    static void afterHandOff(String name, Scenes.Guard left, Scenes.Guard right) throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        Cast.stall(name + "-bystander", () -> left.around(go::await));
        Thread first = Cast.stall(name + "-a", () -> left.around(() -> right.around(() -> {})));
        Thread last = Cast.stall(name + "-b", () -> right.around(() -> left.around(() -> {})));
        go.countDown();
        Cast.untilStalled(first);
        Cast.untilStalled(last);
    }

    /** A notified thread cannot get its monitor back from one that wants its other monitor. */
    static void onReentry() throws Exception {
        Object gate = new Object();
        Scenes.Guard inner = Scenes.monitor(gate);
        Scenes.Guard outer = monitor();
        Cast.stall("reentry-a", () -> outer.around(() -> inner.around(gate::wait)));
        Cast.stall("reentry-b", () -> inner.around(() -> {
            gate.notify();
            outer.around(() -> {});
        }));
    }

    static Scenes.Guard monitor() {
        return Scenes.monitor(new Object());
    }

    static Scenes.Guard lock() {
        return Scenes.guard(new ReentrantLock());
    }

    static Scenes.Guard impatient() {
        ReentrantLock lock = new ReentrantLock();
        return part -> {
            if (lock.tryLock(1, TimeUnit.HOURS)) {
                part.play();
            }
        };
    }

    public static void main(String[] args) throws Exception {
        cross("monitors", monitor(), monitor());
        cross("locks", lock(), lock());
        cross("mixed", monitor(), lock());
        cross("timed", impatient(), impatient());
        afterHandOff("handoff", lock(), monitor());
        onReentry();
        System.out.println("hung");
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
