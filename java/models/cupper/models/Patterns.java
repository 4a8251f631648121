package cupper.models;

/** What the made code of a pattern switch calls. */
final class Patterns {
    private Patterns() {}

    static boolean isNumber(Object target, int label) {
        if (target instanceof Character character) {
            return character == label;
        }
        return target instanceof Number number && number.intValue() == label;
    }
}
