import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;

/** Hash tables whose keys are symbolic or have methods of their own. */
public class Tables {
    record Point(int x) {}

    /** Equal to the box of its number, which does not agree. */
    record Lenient(int n) {
        public boolean equals(Object other) { return other instanceof Integer box && box == n; }

        public int hashCode() { return n; }
    }

    record Ranked(int hash, int rank) implements Comparable<Ranked> {
        static int comparisons;

        public int hashCode() { return hash; }

        public int compareTo(Ranked other) { comparisons++; return rank - other.rank; }
    }

    static Map<Object, Integer> map(Object... keys) {
        Map<Object, Integer> map = new HashMap<>();
        for (Object key : keys) map.put(key, map.size());
        return map;
    }

    @Fails("3")
    public static void hashtableAsksItsOwnKey(int n) {
        Map<Object, Integer> table = new Hashtable<>(map(new Lenient(3)));
        assert !table.containsKey(n);
    }

    @Fails("3")
    public static void hashtableFindsAValueThroughItsKey(int n) {
        Map<Object, Integer> table = new Hashtable<>(map("a", new Lenient(3)));
        assert table.getOrDefault(n, -1) < 0;
    }

    @Fails("a")
    public static void hashtablesKeyThrows(String s) {
        Map<Object, Integer> table = new Hashtable<>();
        table.put(new Object() {
            public int hashCode() { return 'a'; }

            public boolean equals(Object other) { throw new IllegalStateException(); }
        }, 1);
        if (s.length() == 1) table.get(s);
    }

    @Fails("3")
    public static void hashMapAsksTheArgument(int n) {
        assert !map(3).containsKey(new Lenient(n));
    }

    @Fails("3")
    public static void concurrentMapAsksTheArgument(int n) {
        assert !new ConcurrentHashMap<>(map(3)).containsKey(new Lenient(n));
    }

    @Fails("false")
    public static void concurrentMapRefusesNull(boolean known) {
        new ConcurrentHashMap<>(map("a")).get(known ? "a" : null);
    }

    @Fails({"a", "false"})
    public static void immutableSetRefusesNull(String s, boolean known) {
        Set.of("a", "b", "c").contains(known ? s : null);
    }

    @Fails("1")
    public static void boxesOfTwoTypes(int n) {
        assert n != 1 || map(1L).containsKey(n);
    }

    @Fails("-0.0")
    public static void zerosOfTwoSigns(double d) {
        assert d != 0 || map(0.0).containsKey(d);
    }

    @Fails("2")
    public static void lookUpInACallbackOfCompute(int x) {
        Map<Object, Integer> map = map(new Point(1));
        map.compute(new Point(5), (key, old) -> map.containsKey(new Point(x)) ? 1 : 2);
        assert !map.containsKey(new Point(5));
    }

    @Fails("2")
    public static void lookUpInACallbackOfMerge(int x) {
        Map<Object, Integer> map = map(new Point(1), new Point(2));
        map.merge(new Point(2), 1, (old, given) -> map.containsKey(new Point(x)) ? null : null);
        assert map.size() == 2;
    }

    @Fails({"4", "2"})
    public static void lookUpOfARecordAmongSymbolicBoxes(int n, int x) {
        Map<Object, Integer> map = map(n);
        map.computeIfAbsent(7, key -> map.getOrDefault(new Point(x), 5));
        assert n == 7 || !map.containsKey(7);
    }

    @Fails("1")
    public static void iterationInACallback(int n) {
        if (n < 1 || n > 3) return;
        Map<Object, Integer> map = map(9, n);
        map.computeIfAbsent(12, key -> (Integer) map.keySet().iterator().next());
        assert new ArrayList<>(map.keySet()).size() != 3;
    }

    @Fails("0")
    public static void lookUpWhileVisiting(int x) {
        Map<Object, Integer> map = map(new Point(1), new Point(2), new Point(3));
        int[] visits = {0};
        map.forEach((key, value) -> visits[0] += map.containsKey(new Point(x)) ? 1 : 1);
        assert visits[0] != 3;
    }

    @Fails("5")
    public static void insertionWhileVisitingIsNotSeen(int n) {
        if (n < 5 || n > 6) return;
        Map<Object, Integer> map = map(n);
        int[] visits = {0};
        try {
            map.forEach((key, value) -> map.putIfAbsent(1, visits[0]++));
        } catch (java.util.ConcurrentModificationException e) {
            assert visits[0] == 2;
        }
    }

    @Fails("1")
    public static void removalWhileVisitingIsSeen(int n) {
        if (n < 1 || n > 2) return;
        Map<Object, Integer> map = map(n, 5);
        int[] visits = {0};
        try {
            map.forEach((key, value) -> { visits[0]++; map.remove(n); map.remove(5); });
        } catch (java.util.ConcurrentModificationException e) {
            assert visits[0] == 2;
        }
    }

    @Fails("1")
    public static void hashCodeChangesTheMap(int n) {
        Map<Object, Integer> map = map();
        map.put(new Object() {
            public int hashCode() { map.put(n, 0); return 3; }
        }, 1);
        assert map.size() != 2;
    }

    @Fails("0")
    public static void treeComparesItsKeys(int hash) {
        Ranked.comparisons = 0;
        Set<Ranked> set = new HashSet<>(64);
        for (int i = 0; i < 9; i++) set.add(new Ranked(hash, i));
        assert Ranked.comparisons == 0;
    }

    @Fails("0")
    public static void treeMovesItsRootFirst(int n) {
        if (n < 0 || n > 1) return;
        Set<Integer> set = new HashSet<>(64);
        for (int i = 0; i < 10; i++) set.add(n + 64 * i);
        assert set.iterator().next() == n;
    }

    @Fails("9")
    public static void firstHalfOfValues(int n) {
        if (n < 9 || n > 10) return;
        List<Integer> half = new ArrayList<>();
        map(1, n).values().spliterator().trySplit().forEachRemaining(half::add);
        assert half.size() == 2;
    }

    @Fails("9")
    public static void secondHalfOfEntries(int n) {
        if (n < 9 || n > 10) return;
        Spliterator<?> rest = map(n).entrySet().spliterator();
        rest.trySplit();
        assert !rest.tryAdvance(entry -> {});
    }

    @Fails("0")
    public static void spliteratorGoesOnAfterALookUp(int x) {
        Map<Object, Integer> map = map(new Point(1), new Point(2));
        Spliterator<Object> keys = map.keySet().spliterator();
        keys.tryAdvance(key -> {});
        map.containsKey(new Point(x));
        assert !keys.tryAdvance(key -> {});
    }

    @Fails("16")
    public static void orderIsByBucket(int n) {
        assert n < 2 || n > 40 || map(1, n).keySet().iterator().next().equals(1);
    }

    @Fails("4")
    public static void orderChangesWhenTheTableGrows(int n) {
        if (n != 4) return;
        Map<Object, Integer> map = new HashMap<>(4);
        for (int key : new int[] {n, 1, 2, 3}) map.put(key, key);
        assert map.keySet().iterator().next().equals(n);
    }

    @Fails("17")
    public static void computedKeyGoesFirstInItsBucket(int n) {
        Map<Object, Integer> map = map(1);
        map.computeIfAbsent(n, key -> 0);
        assert n != 17 || map.keySet().iterator().next().equals(1);
    }

    @Fails("1")
    public static void valuesAreComparedInOrder(int n) {
        if (n < 1 || n > 2) return;
        List<Object> asked = new ArrayList<>();
        map(9, n).containsValue(new Object() {
            public boolean equals(Object other) { return !asked.add(other); }
        });
        assert asked.get(0).equals(0);
    }

    @Fails("1")
    public static void changedKeyIsLost(int n) {
        List<Integer> key = new ArrayList<>(List.of(n));
        Map<Object, Integer> map = map(key);
        key.set(0, n + 1);
        assert map.containsKey(key);
    }

    @Fails("1")
    public static void accessOrderCountsAsAChange(int n) {
        Map<Object, Integer> map = new LinkedHashMap<>(4, 1, true);
        map.putAll(map(1, 2));
        Iterator<Object> keys = map.keySet().iterator();
        map.get(n);
        keys.next();
    }
}
