package shop;

import java.io.OutputStream;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** A log that now and then rotates while it holds its lock, so every other request waits. */
final class AuditLog extends StreamHandler {
    private static final int ROTATION_MS = 90;

    AuditLog() {
        super(OutputStream.nullOutputStream(), new SimpleFormatter());
    }

    @Override
    public synchronized void publish(LogRecord record) {
        super.publish(record);
        if (record.getMessage().equals("debug")) {
            rotate();
        }
    }

    private static void rotate() {
        try {
            Thread.sleep(ROTATION_MS); // cause: rotation
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
