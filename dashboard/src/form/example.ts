// The program that the form offers to a new user.
export const EXAMPLE = `public class Shipping {
    private static final int[] CENTS_BY_ZONE = {490, 790, 1290};

    public static int price(int zone, int grams, boolean express) {
        if (zone < 0 || zone >= CENTS_BY_ZONE.length || grams <= 0) {
            throw new IllegalArgumentException("no such parcel");
        }
        int cents = CENTS_BY_ZONE[zone];
        if (grams > 2000) {
            cents += (grams - 2000) * 3 / 10;
        }
        int total = express ? cents * 2 : cents;
        assert total >= 0 : "we pay the customer";
        return total;
    }

    public static int averageWeight(int[] grams) {
        int sum = 0;
        for (int parcel : grams) {
            sum += parcel;
        }
        return sum / grams.length;
    }
}
`;
