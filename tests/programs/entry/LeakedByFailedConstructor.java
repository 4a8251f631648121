// no-runtime-exception: unknown bounded
// entry: LeakedByFailedConstructor.width
// effort: 0.5
// A client that catches the exception finds the object in `last`, without a name.
public class LeakedByFailedConstructor {
    public static LeakedByFailedConstructor last;
    private final String name;

    public LeakedByFailedConstructor(int size) {
        last = this;
        if (size < 0) throw new IllegalArgumentException();
        name = "name";
    }

    public int width() { return name.length(); }
}
