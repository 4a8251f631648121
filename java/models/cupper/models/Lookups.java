package cupper.models;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Method handles for members, which are found and called as reflection does. */
final class Lookups {
    private Lookups() {}

    static MethodHandle findStatic(Lookup lookup, Class<?> owner, String name, MethodType type)
            throws ReflectiveOperationException {
        return direct(lookup, owner, method(owner, name, type, true));
    }

    static MethodHandle findVirtual(Lookup lookup, Class<?> owner, String name, MethodType type)
            throws ReflectiveOperationException {
        return direct(lookup, owner, method(owner, name, type, false));
    }

    static MethodHandle unreflect(Lookup lookup, Method method) {
        return direct(lookup, method.getDeclaringClass(), method);
    }

    static MethodHandle findConstructor(Lookup lookup, Class<?> owner, MethodType type) throws NoSuchMethodException {
        for (Constructor<?> constructor : owner.getDeclaredConstructors()) {
            if (type.returnType() == void.class && Arrays.equals(constructor.getParameterTypes(), type.parameterArray())) {
                return unreflectConstructor(lookup, constructor);
            }
        }
        throw missing();
    }

    static MethodHandle unreflectConstructor(Lookup lookup, Constructor<?> constructor) {
        Class<?> owner = constructor.getDeclaringClass();
        checkAccess(lookup, owner, constructor);
        Invokers.require(!Modifier.isAbstract(owner.getModifiers()) && !owner.isEnum());
        MethodType type = MethodType.methodType(owner, constructor.getParameterTypes());
        return Invokers.handle(type, constructor.isVarArgs(), given -> {
            Object instance = Members.allocate(owner);
            Members.reach(constructor, void.class, instance, given);
            return instance;
        });
    }

    static MethodHandle findGetter(Lookup lookup, Class<?> owner, String name, Class<?> type) {
        return accessor(lookup, owner, field(owner, name, type, false), false);
    }

    static MethodHandle findSetter(Lookup lookup, Class<?> owner, String name, Class<?> type) {
        return accessor(lookup, owner, field(owner, name, type, false), true);
    }

    static MethodHandle findStaticGetter(Lookup lookup, Class<?> owner, String name, Class<?> type) {
        return accessor(lookup, owner, field(owner, name, type, true), false);
    }

    static MethodHandle unreflectGetter(Lookup lookup, Field field) {
        return accessor(lookup, field.getDeclaringClass(), field, false);
    }

    static MethodHandle unreflectSetter(Lookup lookup, Field field) {
        return accessor(lookup, field.getDeclaringClass(), field, true);
    }

    private static Method method(Class<?> owner, String name, MethodType type, boolean isStatic)
            throws ReflectiveOperationException {
        Method found = null;
        for (Class<?> above = owner; above != null && found == null; above = above.getSuperclass()) {
            found = among(above.getDeclaredMethods(), name, type);
        }
        found = found != null ? found : among(owner.getMethods(), name, type);
        if (found == null && (owner.isInterface() || owner.isArray() || owner.getName().startsWith("java.lang.invoke."))) {
            throw Vm.unsupported("this look-up of a method handle");
        }
        if (found == null) {
            throw missing();
        }
        if (Modifier.isStatic(found.getModifiers()) != isStatic) {
            throw (IllegalAccessException)
                    new IllegalAccessException(Vm.anyString()).initCause(new IncompatibleClassChangeError(Vm.anyString()));
        }
        return found;
    }

    private static NoSuchMethodException missing() {
        return (NoSuchMethodException) new NoSuchMethodException(Vm.anyString()).initCause(new NoSuchMethodError(Vm.anyString()));
    }

    private static Method among(Method[] methods, String name, MethodType type) {
        for (Method method : methods) {
            if (name.equals(method.getName())
                    && method.getReturnType() == type.returnType()
                    && Arrays.equals(method.getParameterTypes(), type.parameterArray())) {
                return method;
            }
        }
        return null;
    }

    private static Field field(Class<?> owner, String name, Class<?> type, boolean isStatic) {
        for (Field field : owner.getDeclaredFields()) {
            if (name.equals(field.getName()) && field.getType() == type && Modifier.isStatic(field.getModifiers()) == isStatic) {
                return field;
            }
        }
        throw Vm.unsupported("a method handle for a field that its class does not declare");
    }

    private static MethodHandle direct(Lookup lookup, Class<?> owner, Method method) {
        checkAccess(lookup, owner, method);
        MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
        return reaching(owner, method, type, method.isVarArgs());
    }

    private static MethodHandle accessor(Lookup lookup, Class<?> owner, Field field, boolean writes) {
        checkAccess(lookup, owner, field);
        Invokers.require(!writes || !Modifier.isFinal(field.getModifiers()));
        MethodType type = writes ? MethodType.methodType(void.class, field.getType()) : MethodType.methodType(field.getType());
        return reaching(owner, field, type, false);
    }

    /** {@code type} leaves out the receiver. */
    private static MethodHandle reaching(Class<?> owner, Member member, MethodType type, boolean isVarargs) {
        if (Modifier.isStatic(member.getModifiers())) {
            return Invokers.handle(type, isVarargs, given -> {
                Loaders.initialise(member.getDeclaringClass());
                return Members.reach(member, type.returnType(), null, given);
            });
        }
        return Invokers.handle(type.insertParameterTypes(0, owner), isVarargs, given -> {
            if (given[0] == null) {
                throw new NullPointerException(Vm.either(null, Vm.anyString()));
            }
            return Members.reach(member, type.returnType(), given[0], Arrays.copyOfRange(given, 1, given.length));
        });
    }

    /** Only what is plainly allowed is followed. */
    private static <T extends AccessibleObject & Member> void checkAccess(Lookup lookup, Class<?> owner, T member) {
        Class<?> from = lookup.lookupClass();
        Class<?> declaring = member.getDeclaringClass();
        boolean isOpen = Loaders.isProgram(owner) || owner.getName().startsWith("java");
        boolean isPublic = Modifier.isPublic(member.getModifiers() & owner.getModifiers()) && isOpen;
        boolean isNear = Loaders.isProgram(from) && Loaders.isProgram(declaring)
                && from.getPackageName().equals(declaring.getPackageName())
                && (!Modifier.isPrivate(member.getModifiers()) || from.isNestmateOf(declaring));
        if (!isPublic && !isNear && !Vm.getBoolean(member, "override")) {
            throw Vm.unsupported("a look-up of a member that may not be accessible");
        }
    }
}
