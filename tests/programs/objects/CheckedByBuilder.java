// no-runtime-exception: safe class-invariants
// entry: CheckedByBuilder.share
// disable: exploration,static-analysis,induction,summaries
public final class CheckedByBuilder {
    private final int parts;

    private CheckedByBuilder(Builder builder) { parts = builder.parts; }

    public static final class Builder {
        private int parts = 1;

        public Builder parts(int parts) {
            if (parts <= 0) throw new IllegalArgumentException();
            this.parts = parts;
            return this;
        }

        public CheckedByBuilder build() { return new CheckedByBuilder(this); }
    }

    public int share(int amount) { return amount / parts; }
}
