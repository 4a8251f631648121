package cupper.models;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.WrongMethodTypeException;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;

/** A method handle is its type and a body. Each primitive that a body takes or gives is in exactly its own box. */
public final class Invokers {
    interface Body {
        Object run(Object[] arguments) throws Throwable;
    }

    private record Meaning(Body body, boolean isVarargs) {}

    private Invokers() {}

    static MethodHandle handle(MethodType type, boolean isVarargs, Body body) {
        MethodHandle handle = (MethodHandle) Vm.hollow("java/lang/invoke/MethodHandle");
        Vm.set(handle, "type", type);
        Vm.attach(handle, new Meaning(body, isVarargs));
        return handle;
    }

    static Object run(MethodHandle handle, Object... arguments) throws Throwable {
        return ((Meaning) Vm.attachment(handle)).body.run(arguments);
    }

    /** The JDK's errors for handles that do not fit each other are not modelled. */
    static void require(boolean fits) {
        if (!fits) {
            throw Vm.unsupported("combining method handles whose types do not fit");
        }
    }

    /** The first of {@code types} is the result's. */
    public static Object invokeExact(MethodHandle handle, Object[] types, Object[] arguments) throws Throwable {
        if (handle.type() != typeOf(types)) {
            throw new WrongMethodTypeException(Vm.anyString());
        }
        return run(handle, arguments);
    }

    public static Object invoke(MethodHandle handle, Object[] types, Object[] arguments) throws Throwable {
        return run(handle.asType(typeOf(types)), arguments);
    }

    private static MethodType typeOf(Object[] types) {
        return MethodType.methodType((Class<?>) types[0], Arrays.copyOfRange(types, 1, types.length, Class[].class));
    }

    static Object invokeWithArguments(MethodHandle handle, Object[] arguments) throws Throwable {
        Object[] given = arguments == null ? new Object[0] : arguments.clone();
        return run(handle.asType(MethodType.genericMethodType(given.length)), given);
    }

    static Object invokeWithArguments(MethodHandle handle, List<?> arguments) throws Throwable {
        return handle.invokeWithArguments(arguments.toArray());
    }

    static boolean isVarargsCollector(MethodHandle handle) {
        return ((Meaning) Vm.attachment(handle)).isVarargs;
    }

    static MethodHandle asFixedArity(MethodHandle handle) {
        return handle.isVarargsCollector() ? handle(handle.type(), false, given -> run(handle, given)) : handle;
    }

    static MethodHandle bindTo(MethodHandle handle, Object receiver) {
        require(handle.type().parameterCount() > 0 && !handle.type().parameterType(0).isPrimitive());
        return Combinators.insertArguments(handle, 0, new Object[] {receiver});
    }

    static MethodHandle asCollector(MethodHandle handle, Class<?> array, int count) {
        MethodType type = handle.type();
        int last = type.parameterCount() - 1;
        require(last >= 0 && count >= 0 && array.isArray() && type.parameterType(last).isAssignableFrom(array));
        Class<?>[] elements = new Class<?>[count];
        Arrays.fill(elements, array.getComponentType());
        return handle(type.dropParameterTypes(last, last + 1).appendParameterTypes(elements), false, given -> {
            Object[] passed = Arrays.copyOf(given, last + 1);
            passed[last] = Array.newInstance(array.getComponentType(), count);
            for (int i = 0; i < count; i++) {
                Array.set(passed[last], i, given[last + i]);
            }
            return run(handle, passed);
        });
    }

    static MethodHandle asType(MethodHandle handle, MethodType wanted) {
        MethodType type = handle.type();
        int count = wanted.parameterCount();
        if (wanted == type) {
            return handle;
        }
        int last = type.parameterCount() - 1;
        if (handle.isVarargsCollector() && count >= last
                && !(count == last + 1 && type.parameterType(last).isAssignableFrom(wanted.parameterType(last)))) {
            return asType(asCollector(handle, type.parameterType(last), count - last), wanted);
        }
        if (Vm.callInt("java/lang/invoke/MethodType.isConvertibleTo", type, wanted) == 0) {
            throw new WrongMethodTypeException(Vm.anyString());
        }
        return handle(wanted, false, given -> {
            Object[] passed = new Object[count];
            for (int i = 0; i < count; i++) {
                passed[i] = convert(given[i], type.parameterType(i));
            }
            Object result = run(handle, passed);
            return type.returnType() == void.class ? zero(wanted.returnType()) : convert(result, wanted.returnType());
        });
    }

    private static Object zero(Class<?> type) {
        return type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
    }

    static Object convert(Object value, Class<?> type) {
        if (type == void.class) {
            return null;
        }
        if (!type.isPrimitive()) {
            return type.cast(value);
        }
        if (value == null) {
            throw new NullPointerException(Vm.either(null, Vm.anyString()));
        }
        try {
            return Reflect.converted(value, type);
        } catch (IllegalArgumentException misfit) {
            throw new ClassCastException(Vm.anyString());
        }
    }
}
