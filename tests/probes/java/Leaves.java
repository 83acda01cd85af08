/** Calls methods that are trivial leaves, and some that only look so, ROUNDS times. */
public final class Leaves {
    static final class Other {
        static int seed = made();

        static int made() {
            return 7;
        }
    }

    private final int[] cells = new int[2];
    private int size;

    int size() {
        return size;
    }

    void resize(int size) {
        this.size = size < 0 ? 0 : size;
    }

    int cell(int index) {
        return cells[index];
    }

    static int sizeOf(Leaves leaves) {
        return leaves.size;
    }

    static int seed() {
        return Other.seed;
    }

    static int sum(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += i * sum + 1;
        }
        return sum;
    }

    void round(int round) {
        resize(seed() + sum(1000));
        try {
            cell(size() & 1);
            cell(round % 4);
            sizeOf(round % 4 == 0 ? null : this);
        } catch (RuntimeException expected) {
            size = 0;
        }
    }

    public static void main(String[] args) {
        Leaves leaves = new Leaves();
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            leaves.round(round);
        }
    }
}
