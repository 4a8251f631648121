package cupper.models;

import java.util.Objects;

/** The program has one class loader and one unnamed module; the JDK's modules have only their names. */
final class Loaders {
    private static final ClassLoader APPLICATION =
            (ClassLoader) Vm.hollow("jdk/internal/loader/ClassLoaders$AppClassLoader");

    private static final ClassLoader PLATFORM =
            (ClassLoader) Vm.hollow("jdk/internal/loader/ClassLoaders$PlatformClassLoader");

    /** Each module has the one made before it attached. */
    private static Module modules;

    /** The same for packages. */
    private static Package packages;

    private Loaders() {}

    private static native Class<?> find(String name, boolean inProgram);

    /** Null for a class of the program. */
    private static native String moduleName(Class<?> type);

    static native void initialise(Class<?> type);

    static boolean isProgram(Class<?> type) {
        return moduleName(type) == null;
    }

    static ClassLoader application() {
        return APPLICATION;
    }

    /** The JDK only compares it with other loaders. */
    static ClassLoader platform() {
        return PLATFORM;
    }

    static Module unnamedModule(ClassLoader loader) {
        return moduleNamed(null, APPLICATION);
    }

    static ClassLoader of(Class<?> type) {
        String module = moduleName(type);
        if (module != null && module != "java.base" && isProgram(Vm.caller())) {
            throw Vm.contextLoss("java.lang.Class.getClassLoader uses the JVM's class loaders");
        }
        return module == null ? APPLICATION : null;
    }

    private static ClassLoader ofAny(Class<?> type) {
        return isProgram(type) ? APPLICATION : null;
    }

    static Class<?> forName(String name) throws ClassNotFoundException {
        return forName(name, true, ofAny(Vm.caller()), null);
    }

    static Class<?> forName(String name, boolean initialise, ClassLoader loader, Class<?> caller)
            throws ClassNotFoundException {
        Class<?> type = find(name, loader != null);
        if (type == null) {
            // The JVM words the message itself where no loader is asked for the class.
            boolean isAsked = loader != null && !name.startsWith("[") && !name.contains("/");
            throw new ClassNotFoundException(isAsked ? Vm.either(name, Vm.perhapsInterned(name)) : Vm.anyString());
        }
        if (loader == null && moduleName(type) != "java.base" && Vm.calledByProgram() == Class.class) {
            throw Vm.contextLoss("java.lang.Class.forName uses the JVM's class loaders");
        }
        if (initialise) {
            initialise(type);
        }
        return type;
    }

    static Class<?> forName(Module module, String name) {
        Class<?> type = find(name, !module.isNamed());
        return type != null && moduleOf(type) == module ? type : null;
    }

    static Class<?> ofJdk(String name) {
        return find(name, false);
    }

    static Class<?> load(ClassLoader loader, String name) throws ClassNotFoundException {
        if (name.startsWith("[")) {
            throw new ClassNotFoundException(name);
        }
        return forName(name, false, loader, null);
    }

    static Module moduleOf(Class<?> type) {
        return moduleNamed(moduleName(type), ofAny(type));
    }

    private static Module moduleNamed(String name, ClassLoader loader) {
        for (Module module = modules; module != null; module = (Module) Vm.attachment(module)) {
            if (Objects.equals(module.getName(), name)) {
                return module;
            }
        }
        Module module = (Module) Vm.hollow("java/lang/Module");
        Vm.set(module, "name", name == null ? null : Vm.perhapsInterned(name));
        Vm.set(module, "loader", loader);
        Vm.attach(module, modules);
        return modules = module;
    }

    /** It has a name. What a manifest says of it has no model. */
    static Package packageOf(Class<?> type) {
        if (type.isArray() || type.isPrimitive()) {
            return null;
        }
        for (Package known = packages; known != null; known = (Package) Vm.attachment(known)) {
            if (known.getName().equals(type.getPackageName())) {
                return known;
            }
        }
        Package made = (Package) Vm.hollow("java/lang/Package");
        Vm.set(made, "name", type.getPackageName());
        Vm.attach(made, packages);
        return packages = made;
    }

    /** The JDK's modules ask one another only for what they are given. */
    static boolean exposes(Module module, String name, Module other, boolean open) {
        if (module.isNamed() && Vm.calledByProgram() == Module.class) {
            throw Vm.unsupported("asking what the JDK's modules export");
        }
        boolean isApi = name.startsWith("java.") || name.startsWith("javax.") || name.startsWith("org.");
        if (!module.isNamed() || !open && isApi || other.isNamed() || name.equals("sun.misc")) {
            return true;
        }
        if (isApi) {
            return false;
        }
        throw Vm.unsupported("reflection on the JDK's package " + name);
    }
}
