/** Everyday code, with no main method and no Verifier calls: each public method is checked on all arguments. */
public final class Pages {
    private Pages() {}

    public static int count(int items, int pageSize) {
        if (items < 0 || pageSize < 0) {
            throw new IllegalArgumentException("negative size");
        }
        return items / pageSize + (items % pageSize == 0 ? 0 : 1);
    }

    public static int clamp(int page, int pages) {
        int clamped = Math.max(1, Math.min(page, pages));
        assert clamped >= 1;
        return clamped;
    }
}
