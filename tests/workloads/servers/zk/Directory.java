package shop;

import java.nio.charset.StandardCharsets;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.auth.AuthenticationProvider;

/** A plug-in that asks a slow directory. It runs on the one thread that prepares all writes. */
public final class Directory implements AuthenticationProvider {
    static final String SCHEME = "directory";

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public Code handleAuthentication(ServerCnxn connection, byte[] user) {
        connection.addAuthInfo(new Id(SCHEME, new String(user, StandardCharsets.UTF_8)));
        return Code.OK;
    }

    @Override
    public boolean matches(String user, String group) {
        try {
            Thread.sleep(300); // cause: directory
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    @Override
    public boolean isAuthenticated() {
        return true;
    }

    @Override
    public boolean isValid(String id) {
        return true;
    }
}
