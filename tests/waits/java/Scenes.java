import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Waits that each have one right explanation. A thread is named after its part. */
public final class Scenes {
    static final class Gate {}

    static final class Mutex extends AbstractQueuedSynchronizer {
        private static final long serialVersionUID = 1;

        @Override
        protected boolean tryAcquire(int unused) {
            boolean won = compareAndSetState(0, 1);
            if (won) {
                setExclusiveOwnerThread(Thread.currentThread());
            }
            return won;
        }

        @Override
        protected boolean tryRelease(int unused) {
            setExclusiveOwnerThread(null);
            setState(0);
            return true;
        }
    }

    interface Guard {
        void around(Cast.Part part) throws Exception;
    }

    static Guard guard(Lock lock) {
        return part -> {
            lock.lock();
            part.play();
            lock.unlock();
        };
    }

    static Guard monitor(Object object) {
        return part -> {
            synchronized (object) {
                part.play();
            }
        };
    }

    static void holdFirst(CountDownLatch release) throws InterruptedException {
        release.await();
    }

    /** The first holds the lock while two more queue up, and each of those holds it for a while. */
    static void queue(String name, Guard holder, Guard waiter) throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        Thread first = Cast.stall(name + "-first", () -> holder.around(() -> holdFirst(release)));
        Thread second = Cast.stall(name + "-second", () -> waiter.around(() -> Thread.sleep(30)));
        Thread third = Cast.stall(name + "-third", () -> waiter.around(() -> Thread.sleep(30)));
        release.countDown();
        first.join();
        second.join();
        third.join();
    }

    static void locks() throws Exception {
        Guard gate = monitor(new Gate());
        queue("monitor", gate, gate);
        Guard reentrant = guard(new ReentrantLock());
        queue("reentrant", reentrant, reentrant);
        ReentrantReadWriteLock both = new ReentrantReadWriteLock();
        queue("write", guard(both.writeLock()), guard(both.writeLock()));
        queue("read", guard(both.writeLock()), guard(both.readLock()));
        Mutex mutex = new Mutex();
        Guard custom = part -> {
            mutex.acquire(1);
            part.play();
            mutex.release(1);
        };
        queue("custom", custom, custom);
    }

    static void notifications() throws Exception {
        Gate gate = new Gate();
        Guard guard = monitor(gate);
        Thread one = Cast.stall("notified-one", () -> guard.around(gate::wait));
        Thread two = Cast.stall("notified-two", () -> guard.around(gate::wait));
        Thread three = Cast.stall("notified-three", () -> guard.around(gate::wait));
        Cast.start("notifier", () -> guard.around(gate::notify)).join();
        one.join();
        Cast.start("broadcaster", () -> guard.around(gate::notifyAll)).join();
        two.join();
        three.join();
    }

    /** The first park uses up any permit that JDK 8 has left from an earlier thread. */
    static void parkAfresh(long nanoseconds) {
        LockSupport.parkNanos(1);
        LockSupport.parkNanos(nanoseconds);
    }

    static void wakeUps() throws Exception {
        Thread parked = Cast.stall("parked", () -> parkAfresh(Long.MAX_VALUE));
        Thread joiner = Cast.stall("joiner", parked::join);
        Cast.start("unparker", () -> LockSupport.unpark(parked)).join();
        joiner.join();
        Cast.start("parent", () -> Cast.start("child", () -> {}).join()).join();
    }

    static void interrupt(String name, Cast.Part part) throws Exception {
        Thread thread = Cast.stall(name, part);
        thread.interrupt();
        thread.join();
    }

    static void endings() throws Exception {
        Gate gate = new Gate();
        Cast.start("sleep-timeout", () -> Thread.sleep(20)).join();
        Cast.start("park-timeout", () -> parkAfresh(20_000_000)).join();
        Cast.start("wait-timeout", () -> monitor(gate).around(() -> gate.wait(20))).join();
        interrupt("sleep-interrupt", () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("park-interrupt", () -> parkAfresh(Long.MAX_VALUE));
        interrupt("wait-interrupt", () -> monitor(gate).around(gate::wait));
        Cast.start("park-permit", () -> {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park();
        }).join();
    }

    static void idleness() throws Exception {
        Lock lock = new ReentrantLock();
        interrupt("idle-condition", () -> guard(lock).around(lock.newCondition()::await));
        interrupt("idle-latch", new CountDownLatch(1)::await);
        interrupt("idle-semaphore", new Semaphore(0)::acquire);
        interrupt("idle-future", () -> new CompletableFuture<Void>().get(1, TimeUnit.HOURS));
        CompletableFuture<Thread> worker = new CompletableFuture<>();
        new ForkJoinPool(1).execute(() -> worker.complete(Thread.currentThread()));
        worker.get().setName("idle-worker");
        Cast.untilStalled(worker.get());
    }

    public static void main(String[] args) throws Exception {
        locks();
        notifications();
        wakeUps();
        endings();
        idleness();
    }
}
