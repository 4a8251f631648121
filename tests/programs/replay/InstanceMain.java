// no-runtime-exception: violation NoSuchElementException
// jdk: 25
import java.util.*;

public class InstanceMain {
    void main() {
        new ArrayDeque<String>().getFirst();
    }
}
