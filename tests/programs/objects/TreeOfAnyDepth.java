// no-runtime-exception: safe class-invariants
// entry: TreeOfAnyDepth.size
// disable: exploration,static-analysis,induction,summaries
public class TreeOfAnyDepth {
    public sealed interface Tree {}
    public record Leaf(String label) implements Tree {}
    public record Fork(Tree left, Tree right) implements Tree {}

    public static int size(Tree tree) {
        if (tree instanceof Fork fork) return size(fork.left()) + size(fork.right());
        return ((Leaf) tree).label().length();
    }
}
