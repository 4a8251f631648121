// no-runtime-exception: safe
// entry: LoggedLength.length
import java.util.logging.Level;
import java.util.logging.Logger;

public class LoggedLength {
    private static final Logger LOG = Logger.getLogger(LoggedLength.class.getName());
    private static final System.Logger OTHER = System.getLogger("other");

    public static int length(String text) {
        LOG.log(Level.FINE, "text {0}", text);
        OTHER.log(System.Logger.Level.INFO, "text");
        return text.length();
    }
}
