// valid-assert: unknown memory an array of
// flags: --memory 64M
// disable: static-analysis,induction,summaries

/** One instruction asks for many gigabytes, in rows that are each small. */
class Grid {
    public static void main(String[] args) {
        long[][][] cells = new long[300][300][4000];
        assert cells[1][2].length == 4000;
    }
}
