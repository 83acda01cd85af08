/** With much of the heap alive, it makes garbage faster than a concurrent collector can free it. */
public final class Hoarder {
    static final class Node {
        Node next;
    }

    static Node alive;
    static volatile Object sink;

    public static void main(String[] args) {
        for (int i = 0; i < 1_000_000; i++) {
            Node node = new Node();
            node.next = alive;
            alive = node;
        }
        for (int i = 0; i < 300_000; i++) sink = new byte[1000];
        System.gc();
    }
}
