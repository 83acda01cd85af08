package shop;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** How a script and a server talk. */
public final class Service {
    private Service() {}

    /**
     * Prints the port. When standard input closes, as it also does if the script is killed, prints
     * the CPU milliseconds used so far and ends the JVM.
     */
    public static void serve(int port) throws IOException {
        System.out.println("port " + port);
        while (System.in.read() >= 0) {
            continue;
        }
        long cpuNanos =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
        System.out.println("cpu_ms " + cpuNanos / 1_000_000);
        System.exit(0);
    }
}
