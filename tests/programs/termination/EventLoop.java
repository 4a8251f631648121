// termination: unknown until another thread
// entry: EventLoop.serve
// effort: 0.3

public class EventLoop {
    private volatile boolean stopped;

    public void stop() {
        stopped = true;
    }

    public void serve() {
        while (!stopped) { }
    }
}
