import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.ReentrantLock;

/** Four tellers move money between accounts, while an auditor keeps locking the ledger. */
public final class Bank {
    private static final int TELLERS = 4;
    private static final int CUSTOMERS_EACH = 6;
    private static final int AUDITS = 2;

    private final Account[] accounts = {new Account(), new Account(), new Account()};
    private final Ledger ledger = new Ledger();
    private final ReentrantLock printer = new ReentrantLock();

    static final class Account {
        private int balance = 1000;

        synchronized void add(int amount) {
            Work.compute(2);
            balance += amount;
        }
    }

    static final class Ledger {
        private int entries;

        synchronized void record() {
            Work.compute(1);
            entries++;
        }

        /** Holds the lock while it reads the archive, so every teller has to wait. */
        synchronized void audit() {
            readArchive();
            Work.compute(5);
        }

        private void readArchive() {
            Work.pause(30);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Bank bank = new Bank();
        bank.open();
        List<Thread> staff = new ArrayList<>();
        for (int i = 1; i <= TELLERS; i++) {
            Random random = new Random(i);
            staff.add(new Thread(() -> bank.serveAll(random), "teller-" + i));
        }
        staff.add(new Thread(bank::auditAll, "auditor"));
        for (Thread thread : staff) {
            thread.start();
        }
        for (Thread thread : staff) {
            thread.join();
        }
        System.out.println(bank.ledger.entries + " transfers, " + bank.total() + " in the bank");
    }

    private void open() {
        Work.compute(5);
    }

    private void serveAll(Random random) {
        for (int i = 0; i < CUSTOMERS_EACH; i++) {
            awaitCustomer(random);
            transfer(accounts[random.nextInt(accounts.length)],
                    accounts[random.nextInt(accounts.length)], random.nextInt(100));
            printReceipt();
        }
    }

    private void awaitCustomer(Random random) {
        Work.pause(5 + random.nextInt(15));
    }

    private void transfer(Account from, Account to, int amount) {
        from.add(-amount);
        to.add(amount);
        ledger.record();
    }

    private void printReceipt() {
        printer.lock();
        try {
            Work.compute(2);
        } finally {
            printer.unlock();
        }
    }

    private void auditAll() {
        for (int i = 0; i < AUDITS; i++) {
            Work.pause(45);
            ledger.audit();
        }
    }

    private int total() {
        int total = 0;
        for (Account account : accounts) {
            total += account.balance;
        }
        return total;
    }
}
