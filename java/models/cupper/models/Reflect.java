package cupper.models;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The checks and conversions of core reflection. Messages differ between JDKs, so they are any string or null. */
final class Reflect {
    private static final Object[] NONE = {};

    private Reflect() {}

    /** A box of the same value, which is either new or what {@code valueOf} returns. */
    private static native Object perhapsCached(Object box);

    static Object access() {
        Vm.initialise("java/lang/reflect/AccessibleObject");
        return Vm.getStatic("jdk/internal/access/SharedSecrets", "javaLangReflectAccess");
    }

    /** Compares names, where the JDK would build a hash table by reflection. */
    static Enum<?> enumConstant(Class<?> type, String name) {
        Enum<?>[] constants = (Enum<?>[]) type.getEnumConstants();
        if (constants == null) {
            throw new IllegalArgumentException(type.getName() + " is not an enum class");
        }
        if (name == null) {
            throw new NullPointerException("Name is null");
        }
        for (Enum<?> constant : constants) {
            if (name.equals(constant.name())) {
                return constant;
            }
        }
        throw new IllegalArgumentException("No enum constant " + type.getCanonicalName() + "." + name);
    }

    static Object invoke(Method method, Object receiver, Object[] arguments) throws InvocationTargetException {
        enter(method, receiver);
        checkReceiver(method, receiver);
        Class<?> type = method.getReturnType();
        Object result = call(method, type, receiver, converted(method, arguments));
        // JDK 17 makes new boxes until a method has been called often.
        return type.isPrimitive() && type != void.class && Vm.release() == 17 ? perhapsCached(result) : result;
    }

    static Object construct(Constructor<?> constructor, Object[] arguments, boolean checked, Class<?> caller)
            throws ReflectiveOperationException {
        Class<?> type = Vm.attachment(constructor) instanceof Class<?> made ? made : constructor.getDeclaringClass();
        if (checked) {
            checkAccess(constructor, caller, type);
        }
        if (Enum.class.isAssignableFrom(type) && type != Enum.class) {
            throw new IllegalArgumentException("Cannot reflectively create enum objects");
        }
        if (Modifier.isAbstract(type.getModifiers())) {
            throw new InstantiationException();
        }
        Object instance = Members.allocate(type);
        call(constructor, void.class, instance, converted(constructor, arguments));
        return instance;
    }

    /** For serialisation: a constructor that makes a {@code type}, and runs one of a superclass on it. */
    static Constructor<?> constructorFor(Object factory, Class<?> type, Constructor<?> inherited) {
        Object root = Vm.get(inherited, "root");
        Constructor<?> copy =
                (Constructor<?>) Vm.callObject("java/lang/reflect/Constructor.copy", root == null ? inherited : root);
        Vm.set(copy, "override", 1);
        Vm.attach(copy, type);
        return copy;
    }

    private static Object call(Member member, Class<?> result, Object receiver, Object[] arguments)
            throws InvocationTargetException {
        try {
            return Members.reach(member, result, receiver, arguments);
        } catch (Throwable thrown) {
            throw new InvocationTargetException(thrown);
        }
    }

    /** Checks the caller, and initialises the member's class. */
    private static <T extends AccessibleObject & Member> void enter(T member, Object receiver) {
        if (!Vm.getBoolean(member, "override")) {
            checkAccess(member, Vm.caller(), Modifier.isStatic(member.getModifiers()) ? null : receiver.getClass());
        }
        Loaders.initialise(member.getDeclaringClass());
    }

    private static void checkReceiver(Member member, Object receiver) {
        if (!Modifier.isStatic(member.getModifiers())
                && !member.getDeclaringClass().isAssignableFrom(receiver.getClass())) {
            throw mismatch();
        }
    }

    private static void checkAccess(Member member, Class<?> caller, Class<?> target) {
        String check = "java/lang/reflect/AccessibleObject.checkAccess";
        Vm.call(check, member, caller, member.getDeclaringClass(), target, member.getModifiers());
    }

    private static IllegalArgumentException mismatch() {
        return new IllegalArgumentException(anyMessage(), Vm.release() == 17 ? null : anyCause());
    }

    /** Later JDKs convert with method handles, and keep what those throw. */
    private static Throwable anyCause() {
        return Vm.either(null, Vm.either(new NullPointerException(anyMessage()), new ClassCastException(anyMessage())));
    }

    private static String anyMessage() {
        return Vm.either(null, Vm.anyString());
    }

    private static Object[] converted(Executable callee, Object[] arguments) {
        Class<?>[] types = callee.getParameterTypes();
        if (types.length != (arguments == null ? 0 : arguments.length)) {
            throw mismatch();
        }
        Object[] converted = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            converted[i] = converted(arguments[i], types[i]);
        }
        return converted;
    }

    /** A reference that fits, or a box of exactly a primitive type after a widening conversion (JLS 5.1.2). */
    static Object converted(Object value, Class<?> type) {
        if (!type.isPrimitive()) {
            if (value == null || type.isInstance(value)) {
                return value;
            }
        } else if (type == boolean.class ? value instanceof Boolean : type == char.class && value instanceof Character) {
            return value;
        } else if (width(value) <= width(type)) {
            Number number = value instanceof Character unit ? (Number) (int) unit : (Number) value;
            return switch (width(type)) {
                case 1 -> (Object) number.byteValue();
                case 2 -> (Object) number.shortValue();
                case 3 -> (Object) number.intValue();
                case 4 -> (Object) number.longValue();
                case 5 -> (Object) number.floatValue();
                default -> (Object) number.doubleValue();
            };
        }
        throw mismatch();
    }

    /** The place of a numeric type in the order of widening, or 0. */
    private static int width(Class<?> type) {
        Class<?>[] types = {byte.class, short.class, int.class, long.class, float.class, double.class};
        return indexOf(types, type) + 1;
    }

    /** The place of the narrowest numeric type that a box widens to, or one above all. */
    private static int width(Object value) {
        Class<?>[] boxes = {Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class};
        int index = value == null ? -1 : indexOf(boxes, value instanceof Character ? Integer.class : value.getClass());
        return index < 0 ? boxes.length + 1 : index + 1;
    }

    private static int indexOf(Class<?>[] types, Class<?> type) {
        int index = types.length - 1;
        while (index >= 0 && types[index] != type) {
            index--;
        }
        return index;
    }

    static Object get(Field field, Object receiver) {
        enter(field, receiver);
        checkReceiver(field, receiver);
        return Members.reach(field, field.getType(), receiver, NONE);
    }

    private static Object get(Field field, Object receiver, Class<?> type) {
        enter(field, receiver);
        checkWidening(field.getType(), type);
        return converted(get(field, receiver), type);
    }

    static void set(Field field, Object receiver, Object value) throws IllegalAccessException {
        enter(field, receiver);
        checkReceiver(field, receiver);
        boolean isFinal = Modifier.isFinal(field.getModifiers());
        if (isFinal && (Vm.getBoolean(field, "trustedFinal") || !Vm.getBoolean(field, "override"))) {
            throw new IllegalAccessException(Vm.anyString());
        }
        Members.reach(field, void.class, receiver, new Object[] {converted(value, field.getType())});
    }

    private static void set(Field field, Object receiver, Object value, Class<?> type) throws IllegalAccessException {
        enter(field, receiver);
        checkWidening(type, field.getType());
        set(field, receiver, value);
    }

    /** The accessors of a primitive type look at the field's type before anything else. */
    private static void checkWidening(Class<?> from, Class<?> to) {
        int least = width(from == char.class ? int.class : from);
        if (from != to && (least == 0 || least > width(to))) {
            throw mismatch();
        }
    }

    static boolean getBoolean(Field field, Object receiver) {
        return (Boolean) get(field, receiver, boolean.class);
    }

    static void setBoolean(Field field, Object receiver, boolean value) throws IllegalAccessException {
        set(field, receiver, value, boolean.class);
    }

    static byte getByte(Field field, Object receiver) {
        return (Byte) get(field, receiver, byte.class);
    }

    static void setByte(Field field, Object receiver, byte value) throws IllegalAccessException {
        set(field, receiver, value, byte.class);
    }

    static char getChar(Field field, Object receiver) {
        return (Character) get(field, receiver, char.class);
    }

    static void setChar(Field field, Object receiver, char value) throws IllegalAccessException {
        set(field, receiver, value, char.class);
    }

    static short getShort(Field field, Object receiver) {
        return (Short) get(field, receiver, short.class);
    }

    static void setShort(Field field, Object receiver, short value) throws IllegalAccessException {
        set(field, receiver, value, short.class);
    }

    static int getInt(Field field, Object receiver) {
        return (Integer) get(field, receiver, int.class);
    }

    static void setInt(Field field, Object receiver, int value) throws IllegalAccessException {
        set(field, receiver, value, int.class);
    }

    static long getLong(Field field, Object receiver) {
        return (Long) get(field, receiver, long.class);
    }

    static void setLong(Field field, Object receiver, long value) throws IllegalAccessException {
        set(field, receiver, value, long.class);
    }

    static float getFloat(Field field, Object receiver) {
        return (Float) get(field, receiver, float.class);
    }

    static void setFloat(Field field, Object receiver, float value) throws IllegalAccessException {
        set(field, receiver, value, float.class);
    }

    static double getDouble(Field field, Object receiver) {
        return (Double) get(field, receiver, double.class);
    }

    static void setDouble(Field field, Object receiver, double value) throws IllegalAccessException {
        set(field, receiver, value, double.class);
    }

    /** The JDK hides a method of only one class. */
    static Method[] visibleMethods(Class<?> type, Method[] methods) {
        if (Loaders.isProgram(type) || !type.getName().equals("sun.misc.Unsafe")) {
            return methods;
        }
        List<Method> visible = new ArrayList<>();
        for (Method method : methods) {
            if (!method.getName().equals("getUnsafe")) {
                visible.add(method);
            }
        }
        return visible.toArray(new Method[0]);
    }

    static Object newArrays(Class<?> element, int[] lengths) {
        Objects.requireNonNull(element);
        if (lengths.length == 0) {
            throw mismatch();
        }
        // The JVM checks the lengths before the type.
        for (int length : lengths) {
            Array.newInstance(byte.class, Math.min(length, 0));
        }
        Array.newInstance(element, 0);
        return newArrays(element, lengths, 0);
    }

    private static Object newArrays(Class<?> element, int[] lengths, int depth) {
        if (depth == lengths.length - 1) {
            return Array.newInstance(element, lengths[depth]);
        }
        Class<?> row = element;
        for (int i = depth + 1; i < lengths.length; i++) {
            row = row.arrayType();
        }
        Object[] rows = (Object[]) Array.newInstance(row, lengths[depth]);
        for (int i = 0; i < rows.length; i++) {
            rows[i] = newArrays(element, lengths, depth + 1);
        }
        return rows;
    }

    /** Also checks that it is an array. */
    private static void checkIndex(Object array, int index) {
        int length = Array.getLength(array);
        if (index < 0 || index >= length) {
            throw new ArrayIndexOutOfBoundsException(anyMessage());
        }
    }

    /** HotSpot makes a new box for a primitive. */
    static Object element(Object array, int index) {
        checkIndex(array, index);
        return array instanceof Object[] values ? values[index] : perhapsCached(primitiveElement(array, index));
    }

    private static Object primitiveElement(Object array, int index) {
        if (array instanceof boolean[] values) {
            return values[index];
        } else if (array instanceof byte[] values) {
            return values[index];
        } else if (array instanceof char[] values) {
            return values[index];
        } else if (array instanceof short[] values) {
            return values[index];
        } else if (array instanceof int[] values) {
            return values[index];
        } else if (array instanceof long[] values) {
            return values[index];
        } else if (array instanceof float[] values) {
            return values[index];
        }
        return ((double[]) array)[index];
    }

    static void setElement(Object array, int index, Object given) {
        if (!array.getClass().isArray()) {
            throw mismatch();
        }
        if (array instanceof Object[] || given != null) {
            checkIndex(array, index);
        }
        Object value = converted(given, array.getClass().getComponentType());
        if (array instanceof boolean[] values) {
            values[index] = (Boolean) value;
        } else if (array instanceof byte[] values) {
            values[index] = (Byte) value;
        } else if (array instanceof char[] values) {
            values[index] = (Character) value;
        } else if (array instanceof short[] values) {
            values[index] = (Short) value;
        } else if (array instanceof int[] values) {
            values[index] = (Integer) value;
        } else if (array instanceof long[] values) {
            values[index] = (Long) value;
        } else if (array instanceof float[] values) {
            values[index] = (Float) value;
        } else if (array instanceof double[] values) {
            values[index] = (Double) value;
        } else {
            ((Object[]) array)[index] = value;
        }
    }
}
