package later.catalina.connector;

/** It has the methods of Tomcat's class, but its requests lack the fields. */
public final class CoyoteAdapter {
    public void service(Object request, Object response) {
        System.out.println("tomcat " + request + response);
    }

    public void asyncDispatch(Object request, Object response) {
        service(request, response);
    }
}
