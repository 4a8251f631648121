package cupper.models;

/**
 * The interpreter, as Java models see it. Classes have internal names such as {@code java/lang/String}, and no
 * access is checked.
 */
final class Vm {
    private Vm() {}

    /** The JDK's feature release, such as 17. */
    static native int release();

    static native void initialise(String className);

    /** An instance on which no constructor has run. */
    static native Object allocate(String className);

    static native Object get(Object object, String field);

    static native int getInt(Object object, String field);

    static native long getLong(Object object, String field);

    static native void set(Object object, String field, Object value);

    /** Also for a boolean, byte, char or short field. */
    static native void set(Object object, String field, int value);

    static native void set(Object object, String field, long value);

    static native Object getStatic(String className, String field);

    static native void setStatic(String className, String field, Object value);

    static native void setStatic(String className, String field, int value);

    /**
     * Calls {@code java/lang/String.charAt(I)C}; without a descriptor, the first method that takes so many arguments.
     * A receiver comes first, and primitives are passed in boxes of exactly their type.
     */
    static native void call(String method, Object... arguments);

    static native Object callObject(String method, Object... arguments);

    static native int callInt(String method, Object... arguments);

    static native long callLong(String method, Object... arguments);

    static native boolean callBoolean(String method, Object... arguments);

    static native boolean isConcrete(int value);

    /** Makes a value concrete by choice branches. */
    static native int pin(int value);

    /** Ends the path as unknown. It never returns; write {@code throw Vm.unsupported(..)}. */
    static native Error unsupported(String what);

    /** Ends the path as unknown, naming a call that has no semantics. */
    static native Error contextLoss(String what);
}
