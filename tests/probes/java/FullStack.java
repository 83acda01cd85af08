/**
 * Recurses to the end of the stack. There, only a call may overflow: not the making of an array,
 * not a handler, and not a return.
 */
public final class FullStack {
    private static int begun;
    private static int finished;
    private static int leaves;
    private static Object made;

    static int next(int number) {
        return number + 1;
    }

    static int descend(int depth) {
        begun++;
        made = new int[][] {new int[1], new int[2]};
        try {
            leaves = next(leaves);
        } catch (StackOverflowError full) {
            made = new long[1];
        }
        int deepest = depth;
        try {
            deepest = descend(depth + 1);
        } catch (StackOverflowError full) {
            made = new long[1];
        }
        finished++;
        return deepest;
    }

    public static void main(String[] args) {
        for (int round = 0; round < 20; round++) {
            descend(0);
        }
        System.out.println((begun - finished) + " broken off, " + (made != null));
        System.err.println(begun + " " + leaves);
    }
}
