import java.io.IOException;
import java.security.Permission;

/** Server, under a security manager that lets no new thread into the groups that it is given. */
@SuppressWarnings("removal") public final class Guarded
{
    public static void main(String[] groups) throws IOException, InterruptedException
    {
        System.setSecurityManager(new SecurityManager() {
            @Override public void checkPermission(Permission permission)
            {
            }

            @Override public void checkAccess(ThreadGroup group)
            {
                for (String name : groups) {
                    if (name.equals(group.getName()))
                        throw new SecurityException("no threads");
                }
            }
        });
        Server.main(new String[0]);
    }
}
