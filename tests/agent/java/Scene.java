/** Monitor waits with one right answer each, a renaming and a collection. */
public final class Scene {
    static final class Door {}

    static final Door DOOR = new Door();

    static void enter() {
        synchronized (DOOR) {
            Thread.yield();
        }
    }

    static Thread blocked(String name) {
        Thread thread = new Thread(Scene::enter, name);
        thread.start();
        while (thread.getState() != Thread.State.BLOCKED) Thread.yield();
        return thread;
    }

    /** The first waiter finds the lock thin; the second finds it inflated by a wait. */
    static void hold() throws InterruptedException {
        for (String name : new String[] {"thin", "inflated"}) {
            Thread waiter;
            synchronized (DOOR) {
                if (name.equals("inflated")) DOOR.wait(5);
                waiter = blocked(name);
                Thread.sleep(100);
            }
            waiter.join();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread.currentThread().setName("keeper");
        hold();
        try {
            DOOR.wait();
        } catch (IllegalMonitorStateException e) {
            System.gc();
        }
        System.out.println("done");
    }
}
