// no-runtime-exception: unknown unsupported exploration is disabled
// entry: WidenedOnTheWay.count
// disable: exploration,static-analysis,induction,summaries
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.Set;

public class WidenedOnTheWay {
    public abstract static class Holder implements Serializable {
        private Collection<String> items;

        protected Holder() {}

        protected Holder(Collection<String> items) { this.items = items; }

        protected void restore(Collection<String> items) { this.items = items; }

        Collection<String> items() { return items; }
    }

    public static final class OfSet extends Holder {
        public OfSet(Map<String, String> map) { super(map.keySet()); }

        public void useValues(Map<String, String> map) { restore(map.values()); }

        Set<String> set() { return (Set<String>) items(); }
    }

    public static int count(OfSet holder) { return holder.set().size(); }
}
