import java.io.File;
import org.jrastro.Probe;
import org.jrastro.Provider;

/** Fires a probe, and prints each change in whether it is enabled, until there is a file "done". */
public final class Ticker {
    public static void main(String[] args) throws InterruptedException {
        Probe tick = Provider.create("clock").probe("tick");
        boolean wasEnabled = true;
        for (; !new File("done").exists(); Thread.sleep(1)) {
            boolean enabled = tick.isEnabled();
            tick.fire();
            if (enabled != wasEnabled) {
                wasEnabled = enabled;
                System.out.println(enabled);
            }
        }
    }
}
