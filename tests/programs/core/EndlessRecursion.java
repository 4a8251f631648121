// valid-assert: unknown memory
// flags: --memory 16M
// disable: static-analysis,induction,summaries,fuzzing

public class EndlessRecursion {
    static int down(long depth) {
        return depth == 0 ? 0 : down(depth + 1);
    }

    public static void main(String[] args) {
        assert down(1) == 0;
    }
}
