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

    /**
     * An instance whose fields have no meaning: a path that uses one before it is set ends as a context loss. Its class
     * is not initialised.
     */
    static native Object hollow(String className);

    /** What a model keeps beside an object's own fields, or null. */
    static native Object attachment(Object object);

    static native void attach(Object object, Object attachment);

    /** The class that called the modelled method. */
    static native Class<?> caller();

    /** The class through which the program's own code came here. */
    static native Class<?> calledByProgram();

    static native Object get(Object object, String field);

    static native int getInt(Object object, String field);

    static native long getLong(Object object, String field);

    static native boolean getBoolean(Object object, String field);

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

    static native boolean isConcrete(int value);

    static native boolean isConcrete(long value);

    /** Whether this is a string or a box whose value is not concrete. */
    static native boolean isSymbolic(Object value);

    /** An over-approximation of a value that the replay does not supply. */
    static native int anyInt();

    static native long anyLong();

    static native String anyString();

    /** One of two objects or null, where JVMs differ. */
    static native <T> T either(T first, T second);

    /** A copy of a concrete string, for one that the JVM itself makes: it may or may not be the interned one. */
    static native String perhapsInterned(String text);

    /** Notes something that a safe verdict will rest on, by the name of its variant of {@code Assumption}. */
    static native void relyOn(String assumption);

    /** Notes that paths are left out, so that the job cannot be safe. {@code bridge.rs} lists what may be guessed. */
    static native void guess(String what);

    /** Makes a value concrete by choice branches. */
    static native int pin(int value);

    /** Ends the path as unknown. It never returns; write {@code throw Vm.unsupported(..)}. */
    static native Error unsupported(String what);

    /** Ends the path as unknown, naming a call that has no semantics. */
    static native Error contextLoss(String what);
}
