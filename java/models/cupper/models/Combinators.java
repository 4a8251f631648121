package cupper.models;

import static cupper.models.Invokers.handle;
import static cupper.models.Invokers.require;
import static cupper.models.Invokers.run;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The methods of {@code MethodHandles} that make one handle of others. */
final class Combinators {
    private Combinators() {}

    static Lookup publicLookup() {
        return Handles.lookupIn(Object.class);
    }

    static MethodHandle identity(Class<?> type) {
        require(type != void.class);
        return handle(MethodType.methodType(type, type), false, given -> given[0]);
    }

    static MethodHandle constant(Class<?> type, Object value) {
        return insertArguments(identity(type), 0, new Object[] {value});
    }

    static MethodHandle insertArguments(MethodHandle target, int at, Object[] values) {
        MethodType type = target.type();
        require(at >= 0 && values.length <= type.parameterCount() - at);
        List<Object> bound = new ArrayList<>();
        for (Object value : values) {
            bound.add(Invokers.convert(value, type.parameterType(at + bound.size())));
        }
        return handle(type.dropParameterTypes(at, at + bound.size()), false, given -> {
            List<Object> passed = new ArrayList<>(Arrays.asList(given));
            passed.addAll(at, bound);
            return run(target, passed.toArray());
        });
    }

    static MethodHandle dropArguments(MethodHandle target, int at, Class<?>[] types) {
        require(at >= 0 && at <= target.type().parameterCount());
        int count = types.length;
        return handle(target.type().insertParameterTypes(at, types), false, given -> {
            List<Object> passed = new ArrayList<>(Arrays.asList(given));
            passed.subList(at, at + count).clear();
            return run(target, passed.toArray());
        });
    }

    static MethodHandle permuteArguments(MethodHandle target, MethodType type, int[] reorder) {
        int[] order = reorder.clone();
        require(order.length == target.type().parameterCount() && type.returnType() == target.type().returnType());
        for (int i = 0; i < order.length; i++) {
            require(order[i] >= 0 && order[i] < type.parameterCount());
            require(type.parameterType(order[i]) == target.type().parameterType(i));
        }
        return handle(type, false, given -> {
            Object[] passed = new Object[order.length];
            Arrays.setAll(passed, i -> given[order[i]]);
            return run(target, passed);
        });
    }

    static MethodHandle filterArguments(MethodHandle target, int at, MethodHandle[] given) {
        MethodHandle[] filters = given.clone();
        MethodType type = target.type();
        require(at >= 0 && filters.length <= type.parameterCount() - at);
        for (int i = 0; i < filters.length; i++) {
            if (filters[i] != null) {
                MethodType filter = filters[i].type();
                require(filter.parameterCount() == 1 && filter.returnType() == type.parameterType(at + i));
                type = type.changeParameterType(at + i, filter.parameterType(0));
            }
        }
        return handle(type, false, arguments -> {
            Object[] passed = arguments.clone();
            for (int i = 0; i < filters.length; i++) {
                passed[at + i] = filters[i] == null ? passed[at + i] : run(filters[i], new Object[] {passed[at + i]});
            }
            return run(target, passed);
        });
    }

    static MethodHandle filterReturnValue(MethodHandle target, MethodHandle filter) {
        require(filter.type().parameterList().equals(List.of(target.type().returnType())));
        MethodType type = target.type().changeReturnType(filter.type().returnType());
        return handle(type, false, given -> run(filter, new Object[] {run(target, given)}));
    }

    static MethodHandle guardWithTest(MethodHandle test, MethodHandle target, MethodHandle fallback) {
        MethodType type = target.type();
        int tested = test.type().parameterCount();
        require(fallback.type() == type && test.type().returnType() == boolean.class && tested <= type.parameterCount());
        require(type.parameterList().subList(0, tested).equals(test.type().parameterList()));
        return handle(type, false, given -> run((Boolean) run(test, Arrays.copyOf(given, tested)) ? target : fallback, given));
    }
}
