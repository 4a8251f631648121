// valid-assert: safe
// disable: static-analysis,fuzzing
import java.util.*;

public class BoundedRandom {
    public static void main(String[] args) {
        int roll = new Random().nextInt(6);
        assert roll >= 0 && roll < 6;
    }
}
