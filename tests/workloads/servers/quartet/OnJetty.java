package shop;

import java.io.IOException;
import java.io.UncheckedIOException;
import javax.servlet.AsyncContext;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** The desk on Jetty, with its default pool. */
final class OnJetty {
    @SuppressWarnings("serial")
    private static final class Counter extends HttpServlet {
        private final Desk desk;

        Counter(Desk desk) {
            this.desk = desk;
        }

        private static void write(HttpServletResponse response, int status, String body) {
            try {
                response.setStatus(status);
                response.getWriter().print(body);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            String path = request.getRequestURI();
            if (path.endsWith("/throw")) {
                throw new IOException("as asked");
            }
            AsyncContext async = Desk.isAsynchronous(path) ? request.startAsync() : null;
            desk.handle(path, request.getQueryString(), (status, body) -> {
                write(response, status, body);
                if (async != null) {
                    async.complete();
                }
            });
        }
    }

    private OnJetty() {}

    static int start(Desk desk) throws Exception {
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        ServletHolder servlet = new ServletHolder(new Counter(desk));
        servlet.setAsyncSupported(true);
        new ServletContextHandler(server, "/").addServlet(servlet, "/*");
        server.start();
        return connector.getLocalPort();
    }
}
