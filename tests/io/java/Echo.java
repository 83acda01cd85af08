import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * "serve" prints a port, and echoes one connection. Given that port, it makes ten exchanges for
 * each line of its input, and then prints the line. Given nothing, it does both.
 */
public final class Echo {
    private static int serve() throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, Talk.HOST);
        Talk.start("server", () -> {
            Socket socket = listener.accept();
            byte[] bytes = new byte[100];
            for (int size; (size = socket.getInputStream().read(bytes)) > 0;) {
                socket.getOutputStream().write(bytes, 0, size);
            }
        });
        return listener.getLocalPort();
    }

    public static void main(String[] args) throws IOException {
        if (args.length > 0 && args[0].equals("serve")) {
            System.out.println(serve());
            return;
        }
        int port = args.length > 0 ? Integer.parseInt(args[0]) : serve();
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        try (Socket socket = new Socket(Talk.HOST, port)) {
            for (String line; (line = lines.readLine()) != null;) {
                for (int i = 0; i < 10; i++) {
                    socket.getOutputStream().write(i);
                    socket.getInputStream().read();
                }
                System.out.println(line);
            }
        }
    }
}
