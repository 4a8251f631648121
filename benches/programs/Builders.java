class Main {
    public static void main(String[] args) {
        int hash = 0;
        for (int line = 0; line < 1_000; line++) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < 100; i++) {
                text.append("item ").append(line * i).append(',');
            }
            hash = hash * 31 + text.reverse().toString().hashCode();
        }
        assert hash == -1564407126;
    }
}
