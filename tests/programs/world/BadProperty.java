// no-runtime-exception: violation NumberFormatException
// entry: BadProperty.port
public class BadProperty {
    public static int port() { return Integer.parseInt(System.getProperty("shop.port", "80")); }
}
