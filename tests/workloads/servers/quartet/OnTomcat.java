package shop;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** The desk on Tomcat. */
final class OnTomcat {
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

    private OnTomcat() {}

    static int start(Desk desk) throws LifecycleException {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxKeepAliveRequests", "-1");
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector);
        Wrapper servlet = Tomcat.addServlet(tomcat.addContext("", null), "desk", new Counter(desk));
        servlet.setAsyncSupported(true);
        servlet.addMapping("/*");
        tomcat.start();
        return connector.getLocalPort();
    }
}
