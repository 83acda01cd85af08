package closed;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** The one class of a module. */
public final class Echo {
    static void echo(String line) {
        System.out.println(line);
    }

    public static void main(String[] args) {
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(Echo::echo);
    }
}
