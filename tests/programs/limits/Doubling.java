// valid-assert: unknown memory
// flags: --memory 64M
// disable: static-analysis,induction,summaries

/** Few instructions, each of which allocates twice as much as the last. */
class Doubling {
    public static void main(String[] args) {
        String text = "ab";
        for (int i = 0; i < 28; i++) {
            text = text.concat(text);
        }
        assert text.hashCode() != 5;
    }
}
