// no-runtime-exception: safe
// entry: Stranger.use

public class Stranger {
    interface Store {
        int rows();
    }

    static int use(Store store) {
        return store.rows();
    }
}
