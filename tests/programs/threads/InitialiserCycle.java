// no-deadlock: violation Deadlock
public class InitialiserCycle {
    static class Left {
        static final Object OTHER = Right.OWN, OWN = new Object();
    }

    static class Right {
        static final Object OTHER = Left.OWN, OWN = new Object();
    }

    public static void main(String[] args) {
        new Thread(() -> System.out.println(Left.OWN == null)).start();
        System.out.println(Right.OWN == null);
    }
}
