// no-runtime-exception: violation NullPointerException
// entry: MissingFolder.count
public class MissingFolder {
    public static int count() { return new java.io.File("/var/spool/shop").list().length; }
}
