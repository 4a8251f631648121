package cupper.models;

import java.lang.invoke.MethodHandles.Lookup;
import java.nio.ByteOrder;

/** Makes the {@code VarHandle}s that {@code handles.rs} gives a meaning. */
final class Handles {
    private static final int ELEMENTS = -1;
    private static final int BIG_ENDIAN_BYTES = -2;
    private static final int LITTLE_ENDIAN_BYTES = -3;

    /** The index is that of a field in its holder, or one of the kinds above for a holder that is an array class. */
    private record Target(Class<?> holder, Class<?> type, int index) {}

    private Handles() {}

    private static native int fieldIndex(Class<?> holder, String name, Class<?> type, boolean isStatic);

    static Object lookup() {
        return lookupIn(Vm.caller());
    }

    static Object privateLookupIn(Class<?> target, Lookup from) {
        if (Loaders.isProgram(target) != Loaders.isProgram(from.lookupClass()) || target.isArray()) {
            throw Vm.unsupported("a private lookup in the JDK");
        }
        return lookupIn(target);
    }

    static Lookup lookupIn(Class<?> type) {
        Object lookup = Vm.hollow("java/lang/invoke/MethodHandles$Lookup");
        Vm.set(lookup, "lookupClass", type);
        return (Lookup) lookup;
    }

    static Class<?> ensureInitialized(Lookup lookup, Class<?> type) {
        checkAccess(lookup, type);
        Loaders.initialise(type);
        return type;
    }

    private static void checkAccess(Lookup lookup, Class<?> type) {
        if (Loaders.isProgram(lookup.lookupClass()) && !lookup.lookupClass().isNestmateOf(type)) {
            throw Vm.unsupported("a lookup in another class");
        }
    }

    static Object ofField(Lookup lookup, Class<?> holder, String name, Class<?> type) {
        return ofField(lookup, holder, name, type, false);
    }

    static Object ofStaticField(Lookup lookup, Class<?> holder, String name, Class<?> type) {
        Object handle = ofField(lookup, holder, name, type, true);
        if (holder != lookup.lookupClass()) {
            throw Vm.unsupported("a VarHandle for another class's static field");
        }
        return handle;
    }

    private static Object ofField(Lookup lookup, Class<?> holder, String name, Class<?> type, boolean isStatic) {
        checkAccess(lookup, holder);
        int index = fieldIndex(holder, name, type, isStatic);
        if (index < 0) {
            throw Vm.unsupported("a VarHandle for a field that its class does not declare");
        }
        return handle(holder, type, index);
    }

    static Object ofElements(Class<?> array) {
        if (!array.isArray()) {
            throw new IllegalArgumentException("not an array: " + array);
        }
        return handle(array, array.getComponentType(), ELEMENTS);
    }

    static Object ofBytes(Class<?> view, ByteOrder order) {
        Class<?> type = view.getComponentType();
        if (type == null || !type.isPrimitive() || type == byte.class || type == boolean.class || order == null) {
            throw Vm.unsupported("this view of a byte array");
        }
        return handle(byte[].class, type, order == ByteOrder.BIG_ENDIAN ? BIG_ENDIAN_BYTES : LITTLE_ENDIAN_BYTES);
    }

    private static Object handle(Class<?> holder, Class<?> type, int index) {
        Object handle = Vm.hollow("java/lang/invoke/VarHandle");
        Vm.attach(handle, new Target(holder, type, index));
        return handle;
    }
}
