// object-laws: violation BrokenEquals
// entry: Point

public class Point {
    final int x;

    public Point(int x) { this.x = x; }
    @Override public boolean equals(Object other) { return other instanceof Point that && x == that.x; }
    @Override public int hashCode() { return x; }

    public static class Coloured extends Point {
        final int colour;

        public Coloured(int x, int colour) { super(x); this.colour = colour; }
        @Override public boolean equals(Object other) { return other instanceof Coloured that && x == that.x && colour == that.colour; }
    }
}
