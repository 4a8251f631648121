// no-runtime-exception: violation NumberFormatException
// entry: ChecksOfTheJdk.port

public class ChecksOfTheJdk {
    static int port(String text) {
        return Integer.parseInt(text);
    }
}
