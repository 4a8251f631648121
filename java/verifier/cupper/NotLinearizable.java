package cupper;

/** Calls from two threads had results that they have in no order, one after another. Written by Cupper. */
public final class NotLinearizable extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_RESULT = 40;

    private final transient Object[] names;
    private final transient Object[] results;

    /** A name is null for a call that came first. */
    NotLinearizable(Object[] names, Object[] results) {
        this.names = names;
        this.results = results;
    }

    /** Put together only when it is asked for, which the interpreter does not do. */
    @Override
    public String getMessage() {
        StringBuilder text = new StringBuilder("no order of the calls gives these results:");
        String separator = " ";
        for (int i = 0; i < names.length; i++) {
            if (names[i] != null && results[i] != Void.TYPE) {
                text.append(separator).append(names[i]).append(describe(results[i]));
                separator = ", ";
            }
        }
        return text.toString();
    }

    private static String describe(Object result) {
        if (result instanceof Throwable) {
            return " throws ".concat(result.getClass().getSimpleName());
        }
        String text = result instanceof String ? "\"".concat((String) result).concat("\"") : String.valueOf(result);
        boolean isPlain = result == null || text.length() <= LONGEST_RESULT && !text.contains("@");
        return " returns ".concat(isPlain ? text : "a ".concat(result.getClass().getSimpleName()));
    }
}
