package cupper.models;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Resources. Where one lies depends on the machine, so its URL can be opened and is good for nothing else. */
final class Resources {
    private Resources() {}

    private static native byte[][] ofProgram(String name);

    /** Null if there is none, as for the next. */
    private static native byte[] ofJdk(String name);

    /** A data file in the JDK's folder, such as {@code lib/tzdb.dat}. */
    static native byte[] jdkFile(String path);

    static URL ofClass(Class<?> type, String name) {
        return first(loaderOf(type), resolved(type, name));
    }

    static InputStream streamOfClass(Class<?> type, String name) {
        if (!Loaders.isProgram(type) && !Loaders.isProgram(Vm.caller())) {
            return streamOfModule(type.getModule(), resolved(type, name));
        }
        return stream(loaderOf(type), resolved(type, name));
    }

    static InputStream streamOfModule(Module module, String name) {
        String path = name.startsWith("/") ? name.substring(1) : name;
        if (!module.isNamed()) {
            return stream(Loaders.application(), path);
        }
        if (Loaders.isProgram(Vm.caller())) {
            throw ofTheJdk();
        }
        return streamOfJdk(module.getName(), path);
    }

    private static InputStream streamOfJdk(String module, String path) {
        byte[] contents = ofJdk(path);
        return contents == null ? null : new ByteArrayInputStream(contents);
    }

    private static ClassLoader loaderOf(Class<?> type) {
        if (!Loaders.isProgram(type)) {
            throw ofTheJdk();
        }
        return Loaders.application();
    }

    private static Error ofTheJdk() {
        return Vm.contextLoss("java.lang.Class.getResource uses the JDK's own resources");
    }

    private static String resolved(Class<?> type, String name) {
        return (String) Vm.callObject("java/lang/Class.resolveName", type, name);
    }

    static URL ofBootLoader(String name) {
        if (ofJdk(name) != null) {
            throw ofTheJdk();
        }
        return null;
    }

    static URL first(ClassLoader loader, String name) {
        Enumeration<URL> all = all(loader, name);
        return all.hasMoreElements() ? all.nextElement() : null;
    }

    static Enumeration<URL> all(ClassLoader loader, String name) {
        byte[][] found = ofProgram(name);
        // A folder has a URL too, and a class folder resolves dots where a jar does not.
        boolean isFile = name.indexOf('.') > 0 || name.startsWith("META-INF/services/");
        boolean isPlain = isFile && !name.contains("./") && !name.contains("//") && !name.endsWith("/");
        if (found.length == 0 && (!isPlain || ofJdk(name) != null)) {
            throw Vm.contextLoss("java.lang.ClassLoader.getResource uses files");
        }
        List<URL> urls = new ArrayList<>();
        for (byte[] contents : found) {
            URL url = (URL) Vm.hollow("java/net/URL");
            Vm.attach(url, contents);
            urls.add(url);
        }
        return Collections.enumeration(urls);
    }

    static InputStream stream(ClassLoader loader, String name) {
        URL url = first(loader, name);
        return url == null ? null : new ByteArrayInputStream((byte[]) Vm.attachment(url));
    }

    static URLConnection open(URL resource) {
        byte[] contents = (byte[]) Vm.attachment(resource);
        if (contents == null) {
            throw Vm.contextLoss("java.net.URL.openConnection uses the network");
        }
        // The constructor would ask the URL for its protocol.
        return new URLConnection(null) {
            {
                url = resource;
            }

            @Override
            public void connect() {}

            @Override
            public InputStream getInputStream() {
                return new ByteArrayInputStream(contents);
            }

            @Override
            public String getHeaderField(String name) {
                throw Vm.contextLoss("java.net.URLConnection.getHeaderField uses files");
            }
        };
    }
}
