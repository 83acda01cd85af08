package later.jetty.server;

import later.catalina.connector.CoyoteAdapter;

/** It has the name of Jetty's class, and only one of its methods. */
public final class HttpChannel {
    void onRequest(Object request) {
        System.out.println("jetty " + request);
    }

    public static void main(String[] args) {
        new HttpChannel().onRequest("served");
        new CoyoteAdapter().service("served", "");
    }
}
