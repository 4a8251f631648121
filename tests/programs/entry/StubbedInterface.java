// no-runtime-exception: violation ArithmeticException
// entry: StubbedInterface.mean
// flags: --stub StubbedInterface.Store

public class StubbedInterface {
    interface Store {
        int rows();

        void touch();
    }

    static int mean(Store store, int sum) {
        store.touch();
        return sum / (store.rows() - 77);
    }
}
