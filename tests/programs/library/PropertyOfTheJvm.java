// valid-assert: violation

public class PropertyOfTheJvm {
    public static void main(String[] args) {
        assert System.getProperty("user.dir") == null;
    }
}
