// termination: violation EndlessLoop
// entry: ReplaceAll.without

public class ReplaceAll {
    public static String without(String text, String part) {
        StringBuilder kept = new StringBuilder();
        int from = 0;
        for (int at = text.indexOf(part); at >= 0; at = text.indexOf(part, from)) {
            kept.append(text, from, at).append('_');
            from = at + part.length();
        }
        return kept.append(text.substring(from)).toString();
    }
}
