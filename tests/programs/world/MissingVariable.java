// no-runtime-exception: violation NullPointerException
// entry: MissingVariable.host
public class MissingVariable {
    public static String host() { return System.getenv("DB_HOST").trim(); }
}
