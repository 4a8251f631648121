// no-runtime-exception: safe
// entry: SocketStubbed.open
// flags: --stub java.net.Socket
public class SocketStubbed {
    public static void open() throws Exception { new java.net.Socket().close(); }
}
