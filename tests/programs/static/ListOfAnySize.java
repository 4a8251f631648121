// no-runtime-exception: safe class-invariants
// disable: exploration,induction,summaries
import java.util.ArrayList;
import java.util.List;
import org.sosy_lab.sv_benchmarks.Verifier;

public class ListOfAnySize {
    public static void main(String[] args) {
        List<String> words = new ArrayList<>();
        for (int i = 0; i < 1000 && Verifier.nondetBoolean(); i++) words.add(Verifier.nondetString());
        for (String word : words) System.out.println(word.length());
    }
}
