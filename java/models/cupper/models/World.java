package cupper.models;

/** What lies outside the program, as inputs; see {@code world.rs}. */
final class World {
    /** As {@code SettingKind} orders them. */
    static final int ENVIRONMENT = 0;
    static final int SYSTEM_PROPERTY = 1;
    static final int FILE = 2;
    static final int FOLDER = 3;

    private record Answer(int kind, String name, String value, Answer earlier) {}

    private static Answer answers;

    private World() {}

    static native boolean isOpen();

    /** Any string or null. */
    static native String input(int kind, String name);

    /** The same, and the same again for an equal name. */
    static String setting(int kind, String name) {
        for (Answer answer = answers; answer != null; answer = answer.earlier) {
            if (answer.kind == kind && answer.name.equals(name)) {
                return answer.value;
            }
        }
        String value = input(kind, name);
        if (value != null) {
            // Neither the environment nor a command line can hold one.
            org.sosy_lab.sv_benchmarks.Verifier.assume(value.indexOf(0) < 0);
        }
        answers = new Answer(kind, name, value, answers);
        return value;
    }
}
