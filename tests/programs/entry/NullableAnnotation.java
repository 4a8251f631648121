// no-runtime-exception: violation NullPointerException
// entry: NullableAnnotation.width

public class NullableAnnotation {
    @interface Nullable {}

    static int width(String head, @Nullable String tail) {
        return head.length() + tail.length();
    }
}
