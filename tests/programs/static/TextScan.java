// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** Lengths of strings, and the JDK methods that cannot fail on any text. */
public class TextScan {
    public static void main(String[] args) {
        String line = Verifier.nondetString();
        int colon = line.indexOf(':');
        String value = colon < 0 ? line : line.substring(colon + 1);
        StringBuilder kept = new StringBuilder();
        for (int i = 0; i < value.length(); i++) {
            kept.append(Character.toUpperCase(value.charAt(i)));
        }
        for (String word : value.split("[,;]\\s*")) {
            System.out.printf("%-8s %d%n", word.replaceAll("\\d+", "#"), word.length());
        }
        try {
            Integer.parseInt(value);
        } catch (NumberFormatException e) {
            System.out.println(e.getMessage() + kept);
        }
    }
}
