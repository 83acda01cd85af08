/** Two real hot spots, and a path of tiny calls that is costly only when it is traced. */
public class Costs
{
    static int add(int a, int b)
    {
        return a + b;
    }

    static int twice(int a)
    {
        return a + a;
    }

    static int cheapPath(int[] numbers)
    {
        int sum = 0;
        for (int number : numbers) {
            sum = add(sum, twice(number));
        }
        return sum;
    }

    static double heavy(int steps)
    {
        double sum = 1;
        for (int i = 1; i < steps; i++) {
            sum = sum * 0.999 + Math.sqrt(i + sum);
        }
        return sum;
    }

    static int parse(int lines)
    {
        int matches = 0;
        for (int i = 0; i < lines; i++) {
            String line = Integer.toString(i).concat("-item@example.org");
            matches += line.matches("(\\d+)-([a-z]+)@(\\w+\\.)+(org|com|net)") ? 1 : 0;
        }
        return matches;
    }

    public static void main(String[] arguments)
    {
        int[] numbers = new int[100_000];
        double sum = 0;
        for (int round = 0; round < 50; round++) {
            sum += heavy(400_000) + parse(2000) + cheapPath(numbers);
        }
        System.out.println(sum > 0);
    }
}
