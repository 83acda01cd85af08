/** Makes one call on each of some threads whose names would break a careless writer. */
public final class AwkwardNames {
    private AwkwardNames() {}

    static void caf\u00e9() {}

    public static void main(String[] arguments) throws InterruptedException {
        String[] names = {
            "say \"hi\"", "a,b", "two\nlines", "nul\0", "\uD83D\uDE00", "lone\uD800",
            new String(new char[9000]).replace('\0', 'x'), "", "twin", "twin", "=1+1", "\033[2J",
        };
        for (String name : names) {
            Thread thread = new Thread(AwkwardNames::caf\u00e9, name);
            thread.start();
            thread.join();
        }
    }
}
