// valid-assert: violation
import java.util.*;

public class Today {
    public static void main(String[] args) {
        assert new Date().getTime() != 1_000_000_000_000L;
    }
}
