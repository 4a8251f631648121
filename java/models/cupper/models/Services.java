package cupper.models;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.util.Iterator;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/**
 * {@code ServiceLoader} runs as bytecode where the JDK's modules have no provider. For what the JDK itself needs, its
 * providers are listed here, and those of a program are not loaded.
 */
final class Services {
    private Services() {}

    static Object load(Class<?> service, ClassLoader loader) {
        return isOnClassPath(service) ? ServiceLoader.load(service, loader) : loadInstalled(service);
    }

    static Object load(Class<?> service) {
        return isOnClassPath(service) ? ServiceLoader.load(service) : loadInstalled(service);
    }

    private static boolean isOnClassPath(Class<?> service) {
        String name = service.getName();
        return Loaders.isProgram(service)
                || name.startsWith("javax.xml.") && !name.startsWith("javax.xml.crypto.")
                || name.startsWith("java.util.function.")
                || name.equals("org.xml.sax.XMLReader")
                || name.equals("java.util.spi.ResourceBundleControlProvider")
                || service == Runnable.class;
    }

    static Object loadInstalled(Class<?> service) {
        String[] providers = Loaders.isProgram(Vm.caller()) ? null : providers(service.getName());
        if (providers == null) {
            throw Vm.contextLoss("java.util.ServiceLoader looks for providers of " + service.getName());
        }
        Vm.relyOn("NoServiceProviders");
        Object loader = Vm.hollow("java/util/ServiceLoader");
        Vm.attach(loader, providers);
        return loader;
    }

    private static String[] providers(String service) {
        return switch (service) {
            case "java.time.zone.ZoneRulesProvider", "java.net.spi.URLStreamHandlerProvider" -> new String[0];
            case "java.nio.charset.spi.CharsetProvider" -> new String[] {"sun.nio.cs.ext.ExtendedCharsets"};
            case "sun.util.locale.provider.LocaleDataMetaInfo" -> new String[] {
                "sun.util.resources.cldr.provider.CLDRLocaleDataMetaInfo",
                "sun.util.resources.provider.NonBaseLocaleDataMetaInfo",
            };
            case "sun.util.resources.LocaleData$CommonResourceBundleProvider" -> new String[] {
                "sun.util.resources.provider.LocaleDataProvider",
            };
            case "sun.util.resources.LocaleData$SupplementaryResourceBundleProvider" -> new String[] {
                "sun.util.resources.provider.SupplementaryLocaleDataProvider",
            };
            case "java.security.Provider" -> new String[] {
                "sun.security.ec.SunEC",
                "sun.security.jgss.SunProvider",
                "com.sun.security.sasl.Provider",
                "org.jcp.xml.dsig.internal.dom.XMLDSigRI",
                "sun.security.smartcardio.SunPCSC",
                "sun.security.provider.certpath.ldap.JdkLDAP",
                "com.sun.security.sasl.gsskerb.JdkSASL",
                "sun.security.pkcs11.SunPKCS11",
            };
            default -> null;
        };
    }

    static Iterator<?> iterator(ServiceLoader<?> loader) {
        String[] names = (String[]) Vm.attachment(loader);
        return names == null ? loader.iterator() : new Iterator<Object>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < names.length;
            }

            @Override
            public Object next() {
                return instantiate(names[next++].replace('.', '/'));
            }
        };
    }

    private static Object instantiate(String type) {
        Object instance = Vm.allocate(type);
        Vm.call(type + ".<init>()V", instance);
        return instance;
    }

    static void readZoneRules(Object provider) {
        Vm.set(provider, "regionToRules", new ConcurrentHashMap<>());
        Vm.call("java/time/zone/TzdbZoneRulesProvider.load", provider, zones());
    }

    static Object readZoneInfo(Object action) {
        readZoneInfo();
        return null;
    }

    static void readZoneInfo() {
        Vm.call("sun/util/calendar/ZoneInfoFile.load", zones());
    }

    private static DataInputStream zones() {
        return new DataInputStream(new ByteArrayInputStream(Resources.jdkFile("lib/tzdb.dat")));
    }
}
