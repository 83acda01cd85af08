/** The program behind recorded.d: deep enough in calls for a ring to need its stack snapshots. */
public class Recorded {
    static int leaf(int value) {
        return value + 1;
    }

    static int loop(int calls) {
        int sum = 0;
        for (int i = 0; i < calls; i++) {
            sum = leaf(sum);
        }
        return sum;
    }

    public static void main(String[] arguments) {
        System.out.println(loop(20_000));
    }
}
