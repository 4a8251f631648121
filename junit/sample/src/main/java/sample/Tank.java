package sample;

public final class Tank {
    private int litres;

    public int litres() {
        return litres;
    }

    /** Takes no more than fits. */
    public void fill(int more) {
        if (more < 0) {
            throw new IllegalArgumentException("negative");
        }
        litres += Math.min(more, 100 - litres);
    }
}
