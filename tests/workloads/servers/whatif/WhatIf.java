package shop;

import java.io.IOException;
import java.util.concurrent.Executors;

/** A purchase takes 100 ms under one lock, and 200 ms outside it. */
public final class WhatIf {
    private static final boolean SHARES_LOCK = !"false".equals(System.getProperty("lock"));
    private static final Ledger LEDGER = new Ledger();

    private static final class Ledger {}

    private WhatIf() {}

    private static void buy() throws InterruptedException {
        synchronized (SHARES_LOCK ? LEDGER : new Ledger()) {
            Thread.sleep(100); // cause: ledger
        }
        Thread.sleep(200); // cause: shipping
    }

    public static void main(String[] args) throws IOException {
        PlainServer.serve(Executors.newFixedThreadPool(Integer.getInteger("pool", 2)), path -> {
            if (path.equals("/buy")) {
                buy();
            }
        });
    }
}
