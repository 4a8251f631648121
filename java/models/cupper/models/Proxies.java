package cupper.models;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Objects;

/** Dynamic proxies, whose classes {@code program/bootstrap/proxy.rs} makes. An annotation is one too. */
public final class Proxies {
    private Proxies() {}

    private static native Object allocate(Class<?>[] interfaces);

    private static native boolean isMade(Class<?> type);

    public static native Method method(Class<?> owner, int index);

    static Object newProxyInstance(ClassLoader loader, Class<?>[] interfaces, InvocationHandler handler) {
        Objects.requireNonNull(handler);
        for (int i = 0; i < interfaces.length; i++) {
            Class<?> type = interfaces[i];
            boolean isRefused = !type.isInterface() || type.isSealed() || loader == null && Loaders.isProgram(type);
            for (int earlier = 0; earlier < i; earlier++) {
                isRefused |= interfaces[earlier] == type;
            }
            if (isRefused) {
                throw new IllegalArgumentException(Vm.anyString());
            }
        }
        Object proxy = allocate(interfaces);
        Vm.set(proxy, "h", handler);
        return proxy;
    }

    static boolean isProxyClass(Class<?> type) {
        return type.getSuperclass() == Proxy.class && isMade(type);
    }

    static InvocationHandler getInvocationHandler(Object proxy) {
        if (!isProxyClass(proxy.getClass())) {
            throw new IllegalArgumentException("not a proxy instance");
        }
        return (InvocationHandler) Vm.get(proxy, "h");
    }

    public static Object call(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            return ((InvocationHandler) Vm.get(proxy, "h")).invoke(proxy, method, arguments);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            for (Class<?> declared : method.getExceptionTypes()) {
                if (declared.isInstance(checked)) {
                    throw checked;
                }
            }
            throw new UndeclaredThrowableException(checked);
        }
    }

    static Object constantPool(Class<?> type) {
        Object pool = Vm.allocate("jdk/internal/reflect/ConstantPool");
        Vm.set(pool, "constantPoolOop", type);
        return pool;
    }
}
