package cupper.summaries;

/**
 * What the summaries of this package are built on. They never run: only the static analysis reads them, in the open
 * world, where a container is a size and the set of values that its keys and its values may have.
 *
 * <p>A summary may do more than the method that it stands for, but never less.
 */
final class Abstract {
    private Abstract() {}

    /** Either answer. */
    static native boolean any();

    static native int anyInt();

    static native long anyLong();

    static native double anyDouble();

    static native String anyString();

    static native CharSequence anyText();

    static native int textLength(CharSequence text);

    /** Ends a path that no run takes. Like the next two, it never returns. */
    static native Error impossible();

    /** Ends the proof. */
    static native Error giveUp();

    /** Throws an exception of this class or one of the JDK's subclasses of it. */
    static native Error fail(Class<? extends Throwable> exception);

    /** An empty container of the named abstract class or interface, which stands for the JDK's private ones. */
    static native <T> T make(String name);

    static native int size(Object container);

    /** Changes the structure of a container, and so its version. */
    static native void resize(Object container, int size);

    static native int version(Object container);

    /** Any container that is shared with a client may have changed. */
    static native void disturb();

    /** Any builder that is shared with a client may have another length, if this one may be a builder. */
    static native void lengthen(Object appendable);

    /** The elements of an array of numbers may now be any. */
    static native void overwrite(Object array);

    static native int remaining(Object iterator);

    static native void setRemaining(Object iterator, int count);

    /** Any of the keys, or of the elements of a collection. There must be one. */
    static native Object key(Object container);

    static native Object value(Object map);

    static native void addKey(Object container, Object key);

    static native void addValue(Object map, Object value);

    /** Zero or one. For a key whose equality is known, it stays the same until the container is resized. */
    static native int membership(Object container, Object key);

    static native void setMember(Object container, Object key);

    static native void forgetMembers(Object container);

    static native boolean mayBeReadOnly(Object container);

    static native boolean mayRejectNull(Object container);

    static native boolean mayBeSorted(Object container);

    /** Whether it may be any implementation at all, and not only one that a client gives or the program makes. */
    static native boolean mayBeUnknown(Object container);

    /** Whether it throws only what its type documents. */
    static native boolean keepsContract(Object container);

    /** Whether it is known to be of one of the JDK's summarised classes. */
    static native boolean isJdks(Object container);

    /** Whether its size and keys say all about it, so that none of the program's code runs when it is read. */
    static native boolean isSummarised(Object container);

    static native boolean mayBeOwn(Object object);

    /** Whether it is a string, a box or an enum constant. */
    static native boolean isValue(Object object);

    /** Whether both are values of one class, so that they can be compared. */
    static native boolean areOrdered(Object first, Object second);

    static int between(int least, int most) {
        int number = anyInt();
        if (number < least || number > most) throw impossible();
        return number;
    }

    static void mayFail(Class<? extends Throwable> exception) {
        if (any()) throw fail(exception);
    }
}
