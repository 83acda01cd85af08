package shop;

import java.io.IOException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** The catalogue on Jetty, with its default pool. */
@SuppressWarnings("serial")
public final class Jetty extends HttpServlet {
    private final Catalogue catalogue;

    private Jetty(Catalogue catalogue) {
        this.catalogue = catalogue;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        response.setContentType("application/json");
        response.getWriter().print(catalogue.page());
    }

    public static void main(String[] args) throws Exception {
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        new ServletContextHandler(server, "/")
                .addServlet(new ServletHolder(new Jetty(new Catalogue())), "/*");
        server.start();
        Service.serve(connector.getLocalPort());
    }
}
