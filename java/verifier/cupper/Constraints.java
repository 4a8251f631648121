package cupper;

import static cupper.Annotated.call;
import static org.sosy_lab.sv_benchmarks.Verifier.assume;

import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What the annotations of jqwik and Jazzer demand of one value. They are known by their simple names. */
final class Constraints {
    private static final Set<String> KNOWN = Set.of(
            "ForAll", "ByteRange", "ShortRange", "IntRange", "LongRange", "InRange", "FloatRange", "DoubleRange",
            "FloatInRange", "DoubleInRange", "Positive", "Negative", "Size", "WithSize", "WithLength", "StringLength",
            "NotEmpty", "NotBlank", "CharRange", "CharRangeList", "Chars", "CharsList", "AlphaChars", "LowerChars",
            "UpperChars", "NumericChars", "Ascii", "WithNull", "NotNull", "UniqueElements", "Label");

    private final List<Annotation> annotations = new ArrayList<>();
    private final boolean isJqwik;
    /** The first and last character of each range that is allowed; none if all are. */
    private final StringBuilder ranges = new StringBuilder();

    Constraints(List<Annotation> all, boolean isJqwik) throws Throwable {
        this.isJqwik = isJqwik;
        for (Annotation annotation : all) {
            String name = Annotated.simpleName(annotation);
            if (!Annotated.isOfLibrary(Annotated.name(annotation))) {
                continue;
            }
            if (!KNOWN.contains(name) || name.equals("ForAll") && hasProvider(annotation)) {
                throw Arbitrary.unsupported("a test's parameter with this @".concat(name));
            }
            annotations.add(annotation);
            addRanges(annotation, name);
        }
    }

    private static boolean hasProvider(Annotation forAll) throws Throwable {
        Object supplier = Annotated.callOr(forAll, "supplier", null);
        return !call(forAll, "value").equals("") || supplier != null && !((Class<?>) supplier).getName().endsWith("NONE");
    }

    private void addRanges(Annotation annotation, String name) throws Throwable {
        switch (name) {
            case "AlphaChars" -> ranges.append("azAZ");
            case "LowerChars" -> ranges.append("az");
            case "UpperChars" -> ranges.append("AZ");
            case "NumericChars" -> ranges.append("09");
            case "Ascii" -> ranges.append("\0\177");
            case "CharRange" -> ranges.append(call(annotation, "from")).append(call(annotation, "to"));
            case "Chars" -> {
                for (char allowed : (char[]) call(annotation, "value")) {
                    ranges.append(allowed).append(allowed);
                }
            }
            default -> {}
        }
    }

    boolean has(String name) {
        return annotations.stream().anyMatch(annotation -> Annotated.simpleName(annotation).equals(name));
    }

    boolean allowsNull(boolean byDefault) {
        return has("WithNull") || byDefault && !has("NotNull");
    }

    Object checked(Object value) throws Throwable {
        if (value instanceof String text) {
            checkSize(text.length());
            assume(!has("NotBlank") || !text.trim().isEmpty());
            for (int i = 0; ranges.length() > 0 && i < text.length(); i++) {
                checkCharacter(text.charAt(i));
            }
        } else if (value instanceof Character unit) {
            checkCharacter(unit);
        } else if (value instanceof Float || value instanceof Double) {
            checkReal(((Number) value).doubleValue());
        } else if (value instanceof Number number) {
            checkWhole(number.longValue());
        }
        return value;
    }

    private void checkCharacter(char unit) {
        boolean isAllowed = ranges.length() == 0;
        for (int i = 0; i < ranges.length(); i += 2) {
            isAllowed |= (unit - ranges.charAt(i) | ranges.charAt(i + 1) - unit) >= 0;
        }
        assume(isAllowed);
    }

    void checkSize(int size) throws Throwable {
        assume(size >= (has("NotEmpty") ? 1 : 0));
        for (Annotation annotation : annotations) {
            if (Set.of("Size", "StringLength", "WithSize", "WithLength").contains(Annotated.simpleName(annotation))) {
                // For jqwik, zero means that the element is not given.
                int exact = (Integer) Annotated.callOr(annotation, "value", 0);
                int most = (Integer) call(annotation, "max");
                assume(size >= (exact > 0 ? exact : (Integer) call(annotation, "min")));
                assume(size <= (exact > 0 ? exact : most == 0 && isJqwik ? Integer.MAX_VALUE : most));
            }
        }
    }

    private void checkWhole(long number) throws Throwable {
        assume(!has("Positive") || number > 0);
        assume(!has("Negative") || number < 0);
        for (Annotation annotation : annotations) {
            if (Annotated.simpleName(annotation).endsWith("Range")) {
                assume(number >= ((Number) call(annotation, "min")).longValue());
                assume(number <= ((Number) call(annotation, "max")).longValue());
            }
        }
    }

    private void checkReal(double number) throws Throwable {
        assume(!isJqwik || Double.isFinite(number));
        assume(!has("Positive") || number > 0);
        assume(!has("Negative") || number < 0);
        for (Annotation annotation : annotations) {
            if (Annotated.simpleName(annotation).endsWith("Range")) {
                double least = ((Number) call(annotation, "min")).doubleValue();
                double most = ((Number) call(annotation, "max")).doubleValue();
                boolean isAbove = (Boolean) Annotated.callOr(annotation, "minIncluded", true) ? number >= least : number > least;
                boolean isBelow = (Boolean) Annotated.callOr(annotation, "maxIncluded", true) ? number <= most : number < most;
                assume(isAbove && isBelow || (Boolean) Annotated.callOr(annotation, "allowNaN", false) && Double.isNaN(number));
            }
        }
    }
}
