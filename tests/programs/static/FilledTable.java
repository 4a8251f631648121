// valid-assert: safe static-analysis
// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** A loop that fills an array from the start leaves no null in it. */
public class FilledTable {
    record Account(int balance) {}

    public static void main(String[] args) {
        int count = Verifier.nondetInt();
        Verifier.assume(count >= 0);
        Account[] accounts = new Account[count];
        for (int i = 0; i < count; i++) {
            accounts[i] = new Account(i + 1);
        }
        for (Account account : accounts) {
            assert account.balance() > 0;
        }
    }
}
