/** As Talk, from virtual threads. */
public final class VirtualTalk {
    public static void main(String[] args) throws Exception {
        for (int timeout : new int[] {0, 60_000}) {
            String name = timeout == 0 ? "blocking" : "timed";
            int port = Talk.serve(name);
            Thread.ofVirtual().name("asker").start(Talk.orDie(() -> Talk.ask(port, timeout))).join();
        }
        Thread.ofVirtual().start(Talk.orDie(() -> Mishaps.main(args))).join();
    }
}
