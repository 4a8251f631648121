// no-runtime-exception: violation NoSuchElementException
// disable: static-analysis,fuzzing
import java.util.*;

public class EmptyInput {
    public static void main(String[] args) {
        new Scanner(System.in).nextInt();
    }
}
