/** The shortest program, for the cost of starting up. */
public final class Hello {
    public static void main(String[] args) {
        System.out.println("hello");
    }
}
