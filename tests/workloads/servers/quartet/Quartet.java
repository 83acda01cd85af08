package shop;

/** One desk behind four servers. Prints NAME=PORT,... */
public final class Quartet {
    private Quartet() {}

    public static void main(String[] args) throws Exception {
        Desk desk = new Desk();
        System.out.println("servers jetty=" + OnJetty.start(desk) + ",tomcat=" + OnTomcat.start(desk)
                + ",netty=" + OnNetty.start(desk) + ",plain=" + OnPlain.start(desk));
        Service.serve(0);
    }
}
