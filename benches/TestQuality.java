import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.data.SessionInfoStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.runtime.LoggerRuntime;
import org.jacoco.core.runtime.RuntimeData;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Measures tests by JaCoCo's branch coverage and by mutants, for benches/emitted.py.
 *
 * <p>Arguments: the folder of the classes under test, that of the tests' classes, the number of mutants and their seed.
 * It prints a line for each method with its covered and total branches, and one for each mutant.
 */
public final class TestQuality implements Opcodes {
    /** A mutant whose loops take more rounds than this in one test is taken not to end. */
    private static final long MOST_ROUNDS = 50_000_000;

    private static final Map<Integer, Integer> BOUNDARIES = Map.of(IFLT, IFLE, IFLE, IFLT, IFGT, IFGE, IFGE, IFGT,
            IF_ICMPLT, IF_ICMPLE, IF_ICMPLE, IF_ICMPLT, IF_ICMPGT, IF_ICMPGE, IF_ICMPGE, IF_ICMPGT);
    /** Each operator on ints with the one that replaces it. Those on other types follow at the same distances. */
    private static final int[][] ARITHMETIC = {{IADD, ISUB}, {ISUB, IADD}, {IMUL, IDIV}, {IDIV, IMUL}, {IREM, IMUL}};
    private static final int[][] BITWISE =
            {{ISHL, ISHR}, {ISHR, ISHL}, {IUSHR, ISHL}, {IAND, IOR}, {IOR, IAND}, {IXOR, IAND}};

    private static long rounds;

    private record Mutant(String className, int method, int instruction, int change) {}

    private record Change(String kind, Runnable apply) {}

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        Map<String, byte[]> subject = read(Path.of(args[0]));
        Map<String, byte[]> tests = read(Path.of(args[1]));
        cover(subject, tests, out);
        List<Mutant> mutants = mutants(subject);
        Collections.shuffle(mutants, new Random(Long.parseLong(args[3])));
        for (Mutant mutant : mutants.subList(0, Math.min(mutants.size(), Integer.parseInt(args[2])))) {
            ClassNode node = parse(subject.get(mutant.className));
            MethodNode method = node.methods.get(mutant.method);
            Change change = changes(method, method.instructions.get(mutant.instruction)).get(mutant.change);
            change.apply.run();
            Map<String, byte[]> mutated = new TreeMap<>();
            subject.forEach((name, bytes) -> mutated.put(name, guarded(parse(bytes))));
            mutated.put(mutant.className, guarded(node));
            String end = failures(mutated, tests, 1) > 0 ? "killed" : "survived";
            out.println(String.join("\t", end, mutant.className + "." + method.name + method.desc, change.kind));
        }
    }

    private static Map<String, byte[]> read(Path folder) throws IOException {
        Map<String, byte[]> classes = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.filter(path -> path.toString().endsWith(".class")).toList()) {
                byte[] bytes = Files.readAllBytes(path);
                classes.put(new ClassReader(bytes).getClassName().replace('/', '.'), bytes);
            }
        }
        return classes;
    }

    private static void cover(Map<String, byte[]> subject, Map<String, byte[]> tests, PrintStream out)
            throws Exception {
        LoggerRuntime runtime = new LoggerRuntime();
        RuntimeData data = new RuntimeData();
        runtime.startup(data);
        Map<String, byte[]> instrumented = new TreeMap<>();
        for (String name : subject.keySet()) {
            instrumented.put(name, new Instrumenter(runtime).instrument(subject.get(name), name));
        }
        if (failures(instrumented, tests, Integer.MAX_VALUE) > 0) {
            throw new IllegalStateException("a test fails on the code as it is, so it would kill every mutant");
        }
        ExecutionDataStore executed = new ExecutionDataStore();
        data.collect(executed, new SessionInfoStore(), false);
        runtime.shutdown();
        CoverageBuilder coverage = new CoverageBuilder();
        for (String name : subject.keySet()) {
            new Analyzer(executed, coverage).analyzeClass(subject.get(name), name);
        }
        for (IClassCoverage type : coverage.getClasses()) {
            for (IMethodCoverage method : type.getMethods()) {
                out.printf("branches\t%s.%s%s\t%d\t%d%n", type.getName(), method.getName(), method.getDesc(),
                        method.getBranchCounter().getCoveredCount(), method.getBranchCounter().getTotalCount());
            }
        }
    }

    /** Runs the tests in a new class loader, until {@code enough} have failed. */
    private static int failures(Map<String, byte[]> subject, Map<String, byte[]> tests, int enough) throws Exception {
        ClassLoader loader = new ClassLoader(TestQuality.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                byte[] bytes = subject.getOrDefault(name, tests.get(name));
                if (bytes == null) {
                    return super.loadClass(name, resolve);
                }
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
            }
        };
        for (String name : subject.keySet()) {
            // This verifies the class, so that a malformed mutant stops the benchmark and is not counted as killed.
            loader.loadClass(name).getDeclaredMethods();
        }
        int failed = 0;
        for (String name : tests.keySet().stream().filter(name -> name.endsWith("CupperTest")).toList()) {
            Constructor<?> constructor = loader.loadClass(name).getDeclaredConstructor();
            constructor.setAccessible(true);
            Stream<Method> methods = Stream.of(constructor.getDeclaringClass().getDeclaredMethods());
            for (Method test : methods.sorted(Comparator.comparing(Method::getName)).toList()) {
                if (test.isAnnotationPresent(Test.class) && !passes(constructor, test) && ++failed >= enough) {
                    return failed;
                }
            }
        }
        return failed;
    }

    private static boolean passes(Constructor<?> constructor, Method test) {
        rounds = 0;
        test.setAccessible(true);
        try {
            test.invoke(constructor.newInstance());
            return true;
        } catch (ReflectiveOperationException failed) {
            return false;
        }
    }

    public static void round() {
        if (++rounds > MOST_ROUNDS) {
            throw new Error("the mutant does not end");
        }
    }

    private static ClassNode parse(byte[] bytes) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, 0);
        return node;
    }

    /** Has each backward jump call {@link #round}. */
    private static byte[] guarded(ClassNode node) {
        for (MethodNode method : node.methods) {
            InsnList code = method.instructions;
            for (AbstractInsnNode insn : code.toArray()) {
                if (insn instanceof JumpInsnNode jump && code.indexOf(jump.label) < code.indexOf(jump)) {
                    code.insertBefore(jump, new MethodInsnNode(INVOKESTATIC, "TestQuality", "round", "()V"));
                }
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    /** All there are, in covered code or not. Static initialisers and what the compiler has added are left out. */
    private static List<Mutant> mutants(Map<String, byte[]> subject) {
        List<Mutant> all = new ArrayList<>();
        subject.forEach((name, bytes) -> {
            ClassNode node = parse(bytes);
            for (int m = 0; m < node.methods.size(); m++) {
                MethodNode method = node.methods.get(m);
                boolean isAdded = (method.access & ACC_SYNTHETIC) != 0 && !method.name.startsWith("lambda$")
                        || (node.access & ACC_ENUM) != 0 && List.of("values", "valueOf").contains(method.name);
                for (int i = 0; i < method.instructions.size() && !isAdded && !method.name.equals("<clinit>"); i++) {
                    for (int c = 0; c < changes(method, method.instructions.get(i)).size(); c++) {
                        all.add(new Mutant(name, m, i, c));
                    }
                }
            }
        });
        return all;
    }

    /** Conditions negated and moved by one, other operators, calls of void methods left out, and other results. */
    private static List<Change> changes(MethodNode method, AbstractInsnNode insn) {
        List<Change> changes = new ArrayList<>();
        InsnList code = method.instructions;
        int opcode = insn.getOpcode();
        if (insn instanceof JumpInsnNode jump && opcode != GOTO) {
            int negated = opcode >= IFNULL ? opcode ^ 1 : (opcode + 1 ^ 1) - 1;
            changes.add(new Change("negated condition", () -> jump.setOpcode(negated)));
            if (BOUNDARIES.containsKey(opcode)) {
                changes.add(new Change("boundary", () -> jump.setOpcode(BOUNDARIES.get(opcode))));
            }
        } else if (insn instanceof IincInsnNode increment) {
            changes.add(new Change("increment", () -> increment.incr = -increment.incr));
        } else if (opcode >= INEG && opcode <= DNEG) {
            changes.add(new Change("sign", () -> code.remove(insn)));
        } else if (opcode >= IADD && opcode <= LXOR) {
            int offset = opcode < ISHL ? (opcode - IADD) % 4 : (opcode - ISHL) % 2;
            int[][] pairs = opcode < ISHL ? ARITHMETIC : BITWISE;
            int[] pair = Stream.of(pairs).filter(it -> it[0] + offset == opcode).toList().get(0);
            changes.add(new Change("operator", () -> code.set(insn, new InsnNode(pair[1] + offset))));
        } else if (insn instanceof MethodInsnNode call && call.desc.endsWith(")V") && !call.name.equals("<init>")) {
            changes.add(new Change("void call", () -> leaveOut(code, call)));
        } else if (opcode >= IRETURN && opcode <= ARETURN && insn.getPrevious().getOpcode() != ACONST_NULL) {
            changes.add(new Change("result", () -> code.insertBefore(insn, otherResult(method, opcode))));
        }
        return changes;
    }

    private static void leaveOut(InsnList code, MethodInsnNode call) {
        if (call.getOpcode() != INVOKESTATIC) {
            code.insert(call, new InsnNode(POP));
        }
        for (Type argument : Type.getArgumentTypes(call.desc)) {
            code.insert(call, new InsnNode(argument.getSize() == 2 ? POP2 : POP));
        }
        code.remove(call);
    }

    /** The opposite of a boolean, and otherwise zero or null. */
    private static InsnList otherResult(MethodNode method, int opcode) {
        int zero = new int[] {ICONST_0, LCONST_0, FCONST_0, DCONST_0, ACONST_NULL}[opcode - IRETURN];
        int pop = opcode == LRETURN || opcode == DRETURN ? POP2 : POP;
        InsnList code = new InsnList();
        for (int each : method.desc.endsWith(")Z") ? new int[] {ICONST_1, IXOR} : new int[] {pop, zero}) {
            code.add(new InsnNode(each));
        }
        return code;
    }
}
