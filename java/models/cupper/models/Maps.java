package cupper.models;

import java.util.HashMap;
import java.util.Hashtable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Hash tables with symbolic keys, which fork on the equality of keys and not on buckets.
 *
 * <p>A small {@code HashMap} that gets a symbolic hash is <em>chained</em>: its nodes move to bucket 0, and it is given
 * tokens for hashes, whose low bits are zero. The JDK's code runs on as before, and grows the table as it would. It
 * keeps two nodes of one real bucket in their real order, so a stable sort by real bucket gives the order of iteration.
 * Whatever else could tell a chain from real buckets either unchains the map, or makes its path a guess.
 */
final class Maps {
    private static final int LARGEST_CHAINED = 64;
    private static final int TOKEN_SHIFT = 20;
    private static final int MOST_TOKENS = 1 << 11;

    /** Attached to a chained map. */
    private static final class Chain {
        /** The real hash of each token. Null while all keys are plain: then equality alone decides, and all get 0. */
        int[] hashes;
        int tokens;
        boolean sorted;
        /** It has had so many nodes that a real bucket may have become a tree. */
        boolean crowded;
    }

    private Maps() {}

    /** Goes on as if the chain changed nothing, so that the job can find a violation but cannot be safe. */
    private static native void guess();

    /** Null, a string or a box: its {@code equals} and {@code hashCode} agree, and have no effects. */
    private static native boolean isPlain(Object key);

    /** Whether another of the map's methods is waiting for a callback, and may hold a hash, a bucket or a node. */
    private static native boolean isReentered(HashMap<?, ?> map);

    /** What {@code HashMap.hash} returns for a key that is looked up or, perhaps, inserted. */
    static int hash(HashMap<?, ?> map, Object key, boolean inserts) {
        if (isPlain(key)) {
            if (chainOf(map) == null) {
                // The key is symbolic. If it is there, or is only looked up, the map can stay as it is.
                Object[] nodes = nodes(map);
                for (Object node : nodes) {
                    if (key.equals(Vm.get(node, "key"))) {
                        return Vm.getInt(node, "hash");
                    }
                }
                if (!inserts) {
                    return 0;
                }
                if (canChain(map) && allPlain(nodes)) {
                    chain(map, false);
                }
            }
            if (chainOf(map) != null && chainOf(map).hashes == null) {
                return 0;
            }
        }
        // This may call the program, which may change the map.
        int hash = spread(key);
        Chain chain = chainOf(map);
        if (chain == null && (Vm.isConcrete(hash) || !canChain(map))) {
            return hash;
        }
        if (chain == null || chain.hashes == null) {
            chain = chain(map, true);
        }
        int token = token(chain, hash, inserts);
        // A tree may ask keys with equal hashes to compare themselves, and meets them in another order.
        if (chain.crowded && count(map, token) >= (key instanceof Comparable && !isPlain(key) ? 1 : 2)) {
            guess();
        }
        return token;
    }

    private static Chain chainOf(HashMap<?, ?> map) {
        return (Chain) Vm.attachment(map);
    }

    /** The nodes of a crowded chain that have this token, among them one that is not yet part of its size. */
    private static int count(HashMap<?, ?> map, int token) {
        int count = 0;
        for (Object node = table(map)[0]; node != null; node = Vm.get(node, "next")) {
            count += Vm.getInt(node, "hash") == token ? 1 : 0;
        }
        return count;
    }

    private static int spread(Object key) {
        int hash = key == null ? 0 : key.hashCode();
        return hash ^ hash >>> 16;
    }

    private static int token(Chain chain, int hash, boolean keeps) {
        int token = 0;
        while (token < chain.tokens && chain.hashes[token] != hash) {
            token++;
        }
        if (token == chain.tokens && keeps) {
            if (token == MOST_TOKENS) {
                throw Vm.unsupported("a HashMap with a symbolic key and thousands of others");
            }
            if (token == chain.hashes.length) {
                chain.hashes = java.util.Arrays.copyOf(chain.hashes, 2 * token);
            }
            chain.hashes[chain.tokens++] = hash;
        }
        return token << TOKEN_SHIFT;
    }

    private static Object[] table(HashMap<?, ?> map) {
        return (Object[]) Vm.get(map, "table");
    }

    /** In the order of the table. */
    private static Object[] nodes(HashMap<?, ?> map) {
        Object[] nodes = new Object[Vm.getInt(map, "size")];
        Object[] table = table(map);
        for (int bucket = 0, count = 0; count < nodes.length; bucket++) {
            for (Object node = table[bucket]; node != null; node = Vm.get(node, "next")) {
                nodes[count++] = node;
            }
        }
        return nodes;
    }

    private static boolean canChain(HashMap<?, ?> map) {
        if (Vm.getInt(map, "size") > LARGEST_CHAINED) {
            return false;
        }
        for (Object node : nodes(map)) {
            if (node.getClass().getName() == "java.util.HashMap$TreeNode") {
                return false;
            }
        }
        return !isReentered(map);
    }

    private static boolean allPlain(Object[] nodes) {
        for (Object node : nodes) {
            if (!isPlain(Vm.get(node, "key"))) {
                return false;
            }
        }
        return true;
    }

    private static Chain chain(HashMap<?, ?> map, boolean byHash) {
        Chain old = chainOf(map);
        if (old != null && isReentered(map)) {
            guess();
        }
        Object[] nodes = nodes(map);
        Chain chain = old == null ? new Chain() : old;
        chain.sorted |= old == null;
        chain.hashes = byHash ? new int[4] : null;
        Object[] table = table(map);
        for (Object node : nodes) {
            int stored = Vm.getInt(node, "hash");
            table[stored & table.length - 1] = null;
            int token = byHash ? token(chain, old == null ? stored : spread(Vm.get(node, "key")), true) : 0;
            Vm.set(node, "hash", token);
        }
        link(table, nodes);
        Vm.attach(map, chain);
        return chain;
    }

    private static void link(Object[] table, Object[] nodes) {
        for (int i = 0; i < nodes.length; i++) {
            Vm.set(nodes[i], "next", i + 1 < nodes.length ? nodes[i + 1] : null);
            table[0] = nodes[0];
        }
    }

    /** In place of making bucket 0 a tree. */
    static void crowd(HashMap<?, ?> map) {
        Chain chain = chainOf(map);
        chain.crowded = true;
        for (int token = 0; token < chain.tokens; token++) {
            if (count(map, token << TOKEN_SHIFT) > 1) {
                guess();
            }
        }
    }

    /** Puts every node back into its real bucket, for a caller that can see buckets. */
    static void unchain(HashMap<?, ?> map) {
        Chain chain = chainOf(map);
        if (chain.crowded || isReentered(map)) {
            guess();
        }
        Object[] nodes = nodes(map);
        Object[] table = table(map);
        Vm.attach(map, null);
        if (table != null) {
            table[0] = null;
        }
        for (int i = nodes.length - 1; i >= 0; i--) {
            int hash = chain.hashes == null ? spread(Vm.get(nodes[i], "key")) : realHash(chain, nodes[i]);
            int bucket = Vm.pin(hash & table.length - 1);
            Vm.set(nodes[i], "hash", hash);
            Vm.set(nodes[i], "next", table[bucket]);
            table[bucket] = nodes[i];
        }
    }

    /** Puts a chained map into the order of its real buckets. */
    static void sort(HashMap<?, ?> map) {
        Chain chain = chainOf(map);
        chain.sorted = true;
        Object[] nodes = nodes(map);
        if (nodes.length < 2) {
            return;
        }
        if (chain.crowded) {
            guess();
        }
        Object first = nodes[0];
        int[] buckets = new int[nodes.length];
        for (int i = 0; i < nodes.length; i++) {
            Object node = nodes[i];
            int bucket = realHash(chain, node) & table(map).length - 1;
            int at = i;
            for (; at > 0 && buckets[at - 1] > bucket; at--) {
                buckets[at] = buckets[at - 1];
                nodes[at] = nodes[at - 1];
            }
            buckets[at] = bucket;
            nodes[at] = node;
        }
        // A method that is waiting for its callback holds the first node, and will link a new one before it.
        if (nodes[0] != first && isReentered(map)) {
            guess();
        }
        link(table(map), nodes);
    }

    /** The hash of a symbolic string is over-approximated, as computing it would pin the string's length. */
    private static int realHash(Chain chain, Object node) {
        if (chain.hashes != null) {
            return chain.hashes[Vm.getInt(node, "hash") >>> TOKEN_SHIFT];
        }
        Object key = Vm.get(node, "key");
        if (!(key instanceof String && Vm.isSymbolic(key))) {
            return spread(key);
        }
        if (Vm.attachment(node) == null) {
            Vm.attach(node, Vm.anyInt());
        }
        return (Integer) Vm.attachment(node);
    }

    /** For a symbolic key, in a table that is no {@code HashMap}. */
    static Object get(Map<?, ?> map, Object key) {
        if (asksItsKeys(map)) {
            return map.get(key);
        }
        Object stored = stored(map, key);
        return stored == null ? null : map.get(stored);
    }

    static boolean contains(Object table, Object key) {
        return asksItsKeys(table) ? ((Map<?, ?>) table).containsKey(key) : stored(table, key) != null;
    }

    /** A {@code Hashtable} calls {@code equals} on its own keys, which matters unless they are all plain. */
    private static boolean asksItsKeys(Object table) {
        if (table instanceof Hashtable<?, ?> hashtable) {
            for (Object key : hashtable.keySet().toArray()) {
                if (!isPlain(key)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The table's own key that equals this one, or null. */
    private static Object stored(Object table, Object key) {
        Object[] keys;
        int step = 1;
        if (table instanceof Hashtable || table instanceof ConcurrentHashMap) {
            keys = ((Map<?, ?>) table).keySet().toArray();
        } else if (table instanceof Map) {
            keys = (Object[]) Vm.get(table, "table");
            step = 2;
        } else {
            keys = (Object[]) Vm.get(table, "elements");
        }
        for (int i = 0; i < keys.length; i += step) {
            if (key.equals(keys[i])) {
                return keys[i];
            }
        }
        return null;
    }
}
