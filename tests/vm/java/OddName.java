/** Initialises a class on a thread whose name breaks the lines of the JVM's log. */
public final class OddName {
    public static void main(String[] args) {
        Thread.currentThread().setName("two\nlines");
        Initialisers.initialise("Bare");
    }
}
