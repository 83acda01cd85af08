/** Overflows the stack through synchronized and finally, as often as the argument says. */
public final class Overflow {
    private static final Object LOCK = new Object();
    private static int open;

    private Overflow() {}

    static int touch() {
        return open;
    }

    static int descend() {
        open++;
        try {
            synchronized (LOCK) {
                return descend() + 1;
            }
        } finally {
            open--;
            touch();
        }
    }

    public static void main(String[] args) {
        int overflows = 0;
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            try {
                descend();
            } catch (StackOverflowError e) {
                overflows++;
            }
        }
        System.out.println(
                overflows + " overflows, " + open + " open, locked " + Thread.holdsLock(LOCK));
    }
}
