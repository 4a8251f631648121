// no-runtime-exception: safe class-invariants
// entry: SetWhileOpen.send
// disable: exploration,static-analysis,induction,summaries
public class SetWhileOpen {
    private StringBuilder channel;
    private boolean open;

    public void open() { channel = new StringBuilder(); open = true; }
    public void close() { open = false; channel = null; }
    public void send(char c) { if (open) channel.append(c); }
}
