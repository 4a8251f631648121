// no-data-race: violation DataRace
// no-deadlock: unknown data-race
public class PlainFlag {
    static boolean done;

    public static void main(String[] args) {
        new Thread(() -> done = true).start();
        while (!done) {}
    }
}
