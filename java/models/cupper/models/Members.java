package cupper.models;

import java.lang.reflect.Member;

/** Calls a reflected method or constructor, or reads or writes a field, with no checks; see {@code members.rs}. */
final class Members {
    private Members() {}

    static native Object allocate(Class<?> type);

    /** The result in a box, or null for {@code void}. */
    static Object reach(Member member, Class<?> result, Object receiver, Object[] arguments) {
        if (!result.isPrimitive()) {
            return asObject(member, receiver, arguments);
        } else if (result == boolean.class) {
            return asBoolean(member, receiver, arguments);
        } else if (result == byte.class) {
            return asByte(member, receiver, arguments);
        } else if (result == char.class) {
            return asChar(member, receiver, arguments);
        } else if (result == short.class) {
            return asShort(member, receiver, arguments);
        } else if (result == int.class) {
            return asInt(member, receiver, arguments);
        } else if (result == long.class) {
            return asLong(member, receiver, arguments);
        } else if (result == float.class) {
            return asFloat(member, receiver, arguments);
        } else if (result == double.class) {
            return asDouble(member, receiver, arguments);
        }
        asVoid(member, receiver, arguments);
        return null;
    }

    private static native Object asObject(Member member, Object receiver, Object[] arguments);

    private static native boolean asBoolean(Member member, Object receiver, Object[] arguments);

    private static native byte asByte(Member member, Object receiver, Object[] arguments);

    private static native char asChar(Member member, Object receiver, Object[] arguments);

    private static native short asShort(Member member, Object receiver, Object[] arguments);

    private static native int asInt(Member member, Object receiver, Object[] arguments);

    private static native long asLong(Member member, Object receiver, Object[] arguments);

    private static native float asFloat(Member member, Object receiver, Object[] arguments);

    private static native double asDouble(Member member, Object receiver, Object[] arguments);

    private static native void asVoid(Member member, Object receiver, Object[] arguments);
}
