// no-runtime-exception: safe
// entry: NothingImplements.use

public class NothingImplements {
    interface Store {
        int rows();
    }

    static int use(Store store) {
        return store.rows();
    }
}
