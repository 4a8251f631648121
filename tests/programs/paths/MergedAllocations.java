// valid-assert: safe exploration
// no-runtime-exception: safe
// disable: static-analysis,induction,summaries
import org.sosy_lab.sv_benchmarks.Verifier;

public class MergedAllocations {
    interface Shape {
        int corners();
    }

    static class Triangle implements Shape {
        public int corners() {
            return 3;
        }
    }

    static class Square implements Shape {
        int side = 2;

        public int corners() {
            return side * side;
        }
    }

    public static void main(String[] args) {
        int total = 0;
        for (int i = 0; i < 30; i++) {
            Shape shape = Verifier.nondetBoolean() ? new Triangle() : new Square();
            total += shape.corners();
        }
        assert total >= 90 && total <= 120;
    }
}
