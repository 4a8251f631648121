// valid-assert: violation
// entry: ArrayElements.check
// disable: fuzzing

public class ArrayElements {
    private static void check(short[] samples, boolean[] valid) {
        assert samples.length < 40 || valid.length != 3 || !valid[2] || samples[39] + samples[2] != -61_234;
    }
}
