// valid-assert: unknown memory one path filled
// flags: --memory 64M
// disable: static-analysis,induction,summaries

/** Fills the memory within one turn of the search. */
class Rows {
    public static void main(String[] args) {
        Object[] rows = new Object[100_000];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = new long[4000];
        }
        assert rows[7] != null;
    }
}
