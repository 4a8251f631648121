package cupper.host;

import java.io.IOException;

/** Something that a test can assert; src/jdk/observe.rs says what the parts are. */
record Fact(About about, String check, String expression, String label, String value) {
    enum About { THROWN, MESSAGE, RESULT, CHANGED, UNCHANGED }

    Fact as(About other) {
        return new Fact(other, check, expression, label, value);
    }

    /** A record's own {@code equals} takes longer to link than the JVM takes to start. */
    boolean saysTheSameAs(Fact other) {
        return check.equals(other.check) && expression.equals(other.expression);
    }

    void write(Wire wire) throws IOException {
        wire.out.write(about.ordinal());
        for (String text : new String[] {check, expression, label, value}) {
            wire.writeText(text);
        }
    }
}
