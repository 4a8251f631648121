// valid-assert: violation
import java.util.*;

public class Dice {
    public static void main(String[] args) {
        assert Math.random() < 0.999_999 || new Random().nextBoolean();
    }
}
