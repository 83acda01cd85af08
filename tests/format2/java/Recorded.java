/** The program behind recorded.d. It fills a ring, which then drops the first threads' names. */
public class Recorded {
    static int leaf(int value) {
        return value + 1;
    }

    static int hot(int value) {
        return value + 2;
    }

    static int loop(int calls) {
        int sum = 0;
        for (int i = 0; i < calls; i++) {
            sum = leaf(sum);
        }
        return sum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        int sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            sum = hot(sum);
        }
        for (int i = 0; i < 1500; i++) {
            Thread passing = new Thread(() -> loop(1), "passing-" + i);
            passing.start();
            passing.join();
            if (i % 100 == 0) {
                Thread.sleep(100);
            }
        }
        System.out.println(sum + loop(100));
    }
}
