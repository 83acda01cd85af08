import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Plays all the scenes at once, again and again, until its input ends. A scene's result depends on
 * the seed and on which of its variants it plays. Each distinct result is printed once.
 */
public final class Mixed {
    interface Scene {
        Object play(Random random) throws Exception;
    }

    static final int VARIANTS = 3;
    static final Set<String> RESULTS = ConcurrentHashMap.newKeySet();
    static final List<Thread> PLAYERS = new ArrayList<>();
    static volatile boolean ending;
    static long seed;

    static void report(String line) {
        if (RESULTS.add(line)) System.out.println(line);
    }

    static void repeat(String name, Scene scene) {
        try {
            for (int round = 0; round < VARIANTS || !ending; round++) {
                int variant = round % VARIANTS;
                report(name + " " + variant + ": " + scene.play(new Random(seed * 7919 + variant)));
                Thread.sleep(10);
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void add(String name, Scene scene) {
        PLAYERS.add(new Thread(() -> repeat(name, scene), name));
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        seed = Long.parseLong(args[0]);
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            report(thread.getName() + " died of " + thrown);
            thrown.printStackTrace();
        });
        add("platform threads", random -> Scenes.crowd(random, Scenes::platform, 4));
        add("virtual threads", random -> Scenes.crowd(random, Scenes::virtual, 12));
        add("hand-over", Scenes::handOver);
        add("discarded tasks", Scenes::discard);
        add("sockets and files", Scenes::relay);
        add("exceptions", Scenes::exceptions);
        add("loading", Scenes::loading);
        add("redefinition", Scenes::redefinition);
        add("stop", Scenes::stop);
        add("suspend", Scenes::suspend);
        for (Thread player : PLAYERS) player.start();
        report("started");
        while (System.in.read() >= 0) continue;
        ending = true;
        for (Thread player : PLAYERS) player.join();
    }
}
