// no-runtime-exception: unknown context-loss java.net.Socket uses the network; --stub 'java.net.Socket' gets past it
// entry: Socket.open
public class Socket {
    public static void open() throws Exception { new java.net.Socket().close(); }
}
