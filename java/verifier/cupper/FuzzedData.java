package cupper;

import static org.sosy_lab.sv_benchmarks.Verifier.assume;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import org.sosy_lab.sv_benchmarks.Verifier;

/** Jazzer's {@code FuzzedDataProvider}: each call gives any value within its arguments' bounds. */
final class FuzzedData {
    private FuzzedData() {}

    static Object provider(Class<?> type) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
            Object[] arguments = given == null ? new Object[0] : given;
            if (method.getName().equals("pickValue")) {
                Object values = arguments[0] instanceof Collection<?> all ? all.toArray() : arguments[0];
                return Array.get(values, Arbitrary.choose(Array.getLength(values)));
            }
            if (!method.getName().startsWith("consume")) {
                throw Arbitrary.unsupported("FuzzedDataProvider.".concat(method.getName()));
            }
            return method.getReturnType().isPrimitive() ? single(method, arguments) : several(method, arguments);
        });
    }

    private static Object single(Method method, Object[] bounds) {
        Object value = Parameters.plain(method.getReturnType());
        if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            assume(!method.getName().contains("Regular") || Double.isFinite(number));
            assume(!method.getName().contains("Probability") || number >= 0 && number <= 1);
            assume(bounds.length == 0 || number >= ((Number) bounds[0]).doubleValue() && number <= ((Number) bounds[1]).doubleValue());
        } else if (bounds.length > 0) {
            assume(whole(value) >= whole(bounds[0]) && whole(value) <= whole(bounds[1]));
        }
        assume(!method.getName().contains("NoSurrogates") || !Character.isSurrogate((Character) value));
        return value;
    }

    private static long whole(Object value) {
        return value instanceof Character unit ? unit : ((Number) value).longValue();
    }

    private static Object several(Method method, Object[] limit) {
        int most = limit.length == 0 ? Integer.MAX_VALUE : (Integer) limit[0];
        if (method.getReturnType() == String.class) {
            String text = Verifier.nondetString();
            assume(text.length() <= most);
            for (int i = 0; method.getName().contains("Ascii") && i < text.length(); i++) {
                assume(text.charAt(i) < 128);
            }
            return text;
        }
        int length = Verifier.nondetInt();
        assume(length >= 0 && length <= most);
        Class<?> element = method.getReturnType().getComponentType();
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, Parameters.plain(element));
        }
        return array;
    }
}
