import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.DriverManager;

/** Waits for a monitor under DriverManager, which the platform's loader defines from JDK 9 on. */
public final class Platform {
    static void log() {
        DriverManager.println("text");
    }

    public static void main(String[] args) throws InterruptedException {
        StringWriter writer = new StringWriter();
        DriverManager.setLogWriter(new PrintWriter(writer));
        Thread logger = new Thread(Platform::log, "logger");
        synchronized (writer) {
            logger.start();
            while (logger.getState() != Thread.State.BLOCKED) Thread.yield();
            Thread.sleep(30);
        }
        logger.join();
    }
}
