// valid-assert: safe static-analysis
// no-runtime-exception: safe static-analysis
// disable: exploration,induction,summaries,horn
import org.sosy_lab.sv_benchmarks.Verifier;

/** Recursion that builds and walks a structure of any size. */
public class RecursiveTree {
    static final class Node {
        final int key;
        Node left;
        Node right;

        Node(int key) {
            this.key = key;
        }
    }

    static Node insert(Node node, int key) {
        if (node == null) {
            return new Node(key);
        }
        if (key < node.key) {
            node.left = insert(node.left, key);
        } else {
            node.right = insert(node.right, key);
        }
        return node;
    }

    static int least(Node node) {
        return node.left == null ? node.key : least(node.left);
    }

    public static void main(String[] args) {
        Node root = new Node(1);
        while (Verifier.nondetBoolean()) {
            int key = Verifier.nondetInt();
            if (key > 0) {
                root = insert(root, key);
            }
        }
        assert least(root) > 0;
    }
}
