// termination: violation EndlessRecursion
// entry: Partners.toString

public class Partners {
    private Partners other;

    public void pair(Partners partner) {
        other = partner;
        partner.other = this;
    }

    @Override
    public String toString() {
        return "with " + other;
    }
}
