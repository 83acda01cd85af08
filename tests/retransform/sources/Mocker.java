import org.mockito.Mockito;

/** Mocks a final class, which Mockito does by retransforming it. */
public final class Mocker {
    static final class Bank {
        int balance(String account) {
            if (account.isEmpty()) return 0;
            return 1;
        }
    }

    static Bank mock = new Bank();

    static Object obey(String verb, String operand) throws Exception {
        if (verb.equals("mock")) {
            mock = Mockito.mock(Bank.class);
            Mockito.when(mock.balance("mine")).thenReturn(Integer.valueOf(operand));
        }
        return mock.balance("mine") + " " + new Bank().balance("mine") + " "
                + Bank.class.getDeclaredMethod("balance", String.class).getParameters()[0].getName();
    }

    public static void main(String[] args) throws Exception {
        Console.serve(Mocker::obey);
    }
}
