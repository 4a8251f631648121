// no-runtime-exception: unknown precision-loss
// entry: FailsWhenLogging.share
import java.util.logging.Logger;

public class FailsWhenLogging {
    private static final Logger LOG = Logger.getLogger("shop");

    /** The replay logs at the default level, but another configuration fails. */
    public static void share(int parts) { LOG.fine(() -> "each gets " + 100 / parts); }
}
