// valid-assert: violation
// no-data-race: violation DataRace
// no-runtime-exception: unknown data-race
public class LostUpdate {
    static int count;

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> count++);
        other.start();
        count++;
        other.join();
        assert count == 2 : 1 / (count + 5);
    }
}
