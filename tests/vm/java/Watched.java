/** Reads and writes fields of every type. */
public final class Watched {
    static long total;
    boolean flag;
    double ratio;
    float share;
    Object thing;
    int unwatched;

    static void add(long amount) {
        total += amount;
    }

    public static void main(String[] args) throws InterruptedException {
        add(5);
        Thread other = new Thread(() -> add(-12), "other");
        other.start();
        other.join();
        Watched watched = new Watched();
        watched.flag = true;
        watched.ratio = 0.1;
        watched.share = 0.3f;
        watched.thing = "a text";
        watched.thing = watched;
        watched.thing = null;
        watched.unwatched = 1;
        System.out.println(total);
    }
}
