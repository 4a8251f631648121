package cupper.models;

import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;

/** Makes a record of the fields in a stream, which the JDK does with the rarer combinators of method handles. */
final class Records {
    private Records() {}

    /** It takes the bytes of the primitive fields, and the other fields. */
    static MethodHandle reader(ObjectStreamClass stream) {
        MethodHandle constructor = ((MethodHandle) Vm.get(stream, "canonicalCtr")).asFixedArity();
        RecordComponent[] components = stream.forClass().getRecordComponents();
        return Invokers.handle(MethodType.methodType(Object.class, byte[].class, Object[].class), false, given -> {
            Object[] arguments = new Object[components.length];
            for (int i = 0; i < arguments.length; i++) {
                ObjectStreamField field = stream.getField(components[i].getName());
                if (field == null || field.getTypeCode() != components[i].getType().descriptorString().charAt(0)) {
                    throw Vm.unsupported("reading a record that has changed since it was written");
                }
                arguments[i] = field.isPrimitive() ? primitive(field, (byte[]) given[0]) : ((Object[]) given[1])[field.getOffset()];
            }
            return constructor.invokeWithArguments(arguments);
        });
    }

    private static Object primitive(ObjectStreamField field, byte[] bytes) {
        ByteBuffer rest = ByteBuffer.wrap(bytes).position(field.getOffset());
        return switch (field.getTypeCode()) {
            case 'Z' -> (Object) (rest.get() != 0);
            case 'B' -> (Object) rest.get();
            case 'C' -> (Object) rest.getChar();
            case 'S' -> (Object) rest.getShort();
            case 'I' -> (Object) rest.getInt();
            case 'J' -> (Object) rest.getLong();
            case 'F' -> (Object) rest.getFloat();
            default -> (Object) rest.getDouble();
        };
    }
}
