// valid-assert: unknown unsupported exploration is disabled
// disable: exploration,induction,summaries
import java.util.concurrent.ConcurrentHashMap;

class AssertionInCallback {
    public static void main(String[] args) {
        new ConcurrentHashMap<Object, Object>().put(new Object() {
            @Override
            public int hashCode() {
                assert false;
                return 0;
            }
        }, "");
    }
}
