import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteOrder;
import java.util.EnumSet;

/** Classes, their initialisation, and reflection. */
public class Reflections {
    public static class Target {
        public final int fixed = Integer.parseInt("1");
        public byte small;

        public static int one() { return 1; }

        public static char letter() { return 'a'; }

        public static long widen(long value) { return value; }

        public static void fail() { throw new IllegalStateException(); }
    }

    static Throwable thrownBy(java.util.concurrent.Callable<?> call) {
        try {
            call.call();
            return null;
        } catch (Throwable thrown) {
            return thrown;
        }
    }

    @Fails
    public static void laterUseHasACause() {
        class Broken { static final int VALUE = Integer.parseInt("x"); }
        thrownBy(() -> Broken.VALUE);
        assert !(thrownBy(() -> Broken.VALUE).getCause() instanceof ExceptionInInitializerError);
    }

    @Fails
    public static void laterUsesShareTheirCause() {
        class Broken { static final int VALUE = Integer.parseInt("x"); }
        thrownBy(() -> Broken.VALUE);
        Throwable cause = thrownBy(Broken::new).getCause();
        assert cause == null || cause != thrownBy(Broken::new).getCause();
    }

    @Fails
    public static void subclassOfABrokenClass() {
        class Broken { static final int VALUE = Integer.parseInt("x"); }
        class Child extends Broken {}
        thrownBy(Broken::new);
        assert thrownBy(Child::new).getCause() == null;
    }

    @Fails
    public static void errorOfAnInitialiserIsNotWrapped() {
        class Broken { static { if (true) throw new LinkageError(); } }
        assert thrownBy(Broken::new) instanceof ExceptionInInitializerError;
    }

    @Fails
    public static void enumHasNoConstantsYet() {
        enum Early {
            ONLY;

            final Throwable thrown = thrownBy(() -> EnumSet.noneOf(Early.class));
        }
        assert !(Early.ONLY.thrown instanceof ClassCastException);
    }

    @Fails
    public static void constantWithABodyIsNoEnum() {
        enum Shape { ROUND {} }
        Shape.ROUND.getClass().getEnumConstants().clone();
    }

    @Fails("1")
    public static void indexBeforeTheTypeOfAValue(int index) {
        assert !(thrownBy(() -> { Array.set(new long[1], index, "x"); return 0; }) instanceof IndexOutOfBoundsException);
    }

    @Fails
    public static void indexBeforeNarrowing() {
        assert thrownBy(() -> { Array.set(new byte[0], 0, new Object()); return 0; }) instanceof IllegalArgumentException;
    }

    @Fails
    public static void nullBeforeTheIndex() {
        assert thrownBy(() -> { Array.set(new int[0], 3, null); return 0; }) instanceof IndexOutOfBoundsException;
    }

    @Fails
    public static void wrongElementIsNoStoreException() {
        assert thrownBy(() -> { Array.set(new String[1], 0, 1); return 0; }) instanceof ArrayStoreException;
    }

    @Fails
    public static void nullTypeBeforeNoDimensions() {
        assert thrownBy(() -> Array.newInstance(null, new int[0])) instanceof IllegalArgumentException;
    }

    @Fails("-1")
    public static void laterDimensionIsChecked(int n) {
        Array.newInstance(int.class, 0, n % 3);
    }

    @Fails(upTo = 17)
    public static void resultIsANewBox() throws Exception {
        assert Target.class.getMethod("one").invoke(null) == Integer.valueOf(1);
    }

    @Fails(upTo = 17)
    public static void resultBecomesASharedBox() throws Exception {
        Object last = null;
        for (int i = 0; i < 20; i++) last = Target.class.getMethod("letter").invoke(null);
        assert last != Character.valueOf('a');
    }

    @Fails
    public static void fieldGivesASharedBox() throws Exception {
        assert Target.class.getField("fixed").get(new Target()) != Integer.valueOf(1);
    }

    @Fails(upTo = 17)
    public static void nullForAPrimitiveHasNoMessage() {
        assert thrownBy(() -> Target.class.getMethod("widen", long.class).invoke(null, (Object) null)).getMessage() != null;
    }

    @Fails("a")
    public static void characterWidens(char c) throws Exception {
        assert !Target.class.getMethod("widen", long.class).invoke(null, c).equals(97L);
    }

    @Fails
    public static void failureIsWrapped() {
        assert !(thrownBy(() -> Target.class.getMethod("fail").invoke(null)) instanceof InvocationTargetException);
    }

    @Fails("1")
    public static void fieldDoesNotNarrow(int n) throws Exception {
        Target.class.getField("small").setInt(new Target(), n);
    }

    @Fails("2")
    public static void finalFieldCanBeWritten(int n) throws Exception {
        Target target = new Target();
        Field field = Target.class.getField("fixed");
        field.setAccessible(true);
        field.set(target, n);
        assert target.fixed == 1;
    }

    @Fails
    public static void jdkIsClosed() throws Exception {
        String.class.getDeclaredField("value").setAccessible(true);
    }

    @Fails
    public static void bootLoaderNamesWithSlashes() {
        assert thrownBy(() -> Class.forName("no.Such", false, null)).getMessage().equals("no.Such");
    }

    @Fails
    public static void missingArrayNamesItsElement() {
        assert thrownBy(() -> Class.forName("[Lno.Such;")).getMessage().startsWith("[");
    }

    @Fails
    public static void bootLoaderLacksPlatformClasses() {
        assert thrownBy(() -> Class.forName("java.sql.Date", false, null)) == null;
    }

    @Fails
    public static void systemLoaderIsSecure() {
        assert !(ClassLoader.getSystemClassLoader() instanceof java.security.SecureClassLoader);
    }

    @Fails
    public static void absentPackageIsNotExported() {
        assert String.class.getModule().isExported("java.none");
    }

    @Fails
    public static void handleHasAClassOfItsOwn() {
        assert MethodHandles.arrayElementVarHandle(int[].class).getClass() == VarHandle.class;
    }

    @Fails("1")
    public static void viewOfBytesPastTheEnd(int index) {
        VarHandle view = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
        assert !(thrownBy(() -> { view.set(new byte[8], index, 1L); return 0; }) instanceof ArrayIndexOutOfBoundsException);
    }

    @Fails
    public static void handleCastsBeforeItIndexes() {
        VarHandle elements = MethodHandles.arrayElementVarHandle(String[].class);
        Object number = 1;
        assert thrownBy(() -> { elements.set(new String[0], 0, number); return 0; }) instanceof IndexOutOfBoundsException;
    }

    @Fails("-0.0")
    public static void handleComparesBits(double d) {
        assert d != 0 || MethodHandles.arrayElementVarHandle(double[].class).compareAndSet(new double[1], 0, d, 1.0);
    }

    @Fails
    public static void copyStopsAtTheFirstMisfit() {
        String[] into = new String[2];
        thrownBy(() -> { System.arraycopy(new Object[] {"a", 1}, 0, into, 0, 2); return 0; });
        assert into[0] == null;
    }

    @Fails
    public static void copyOfNothingChecksItsTypes() {
        System.arraycopy(new int[0], 0, new long[0], 0, 0);
    }
}
