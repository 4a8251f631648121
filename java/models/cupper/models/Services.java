package cupper.models;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** The JDK's own providers of locale data, charsets and time zones. Those of a program are not loaded. */
final class Services {
    private Services() {}

    static Object load(Class<?> service, ClassLoader loader) {
        return load(service);
    }

    static Object load(Class<?> service) {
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
            default -> null;
        };
    }

    static Iterator<?> iterator(ServiceLoader<?> loader) throws ClassNotFoundException {
        List<Object> providers = new ArrayList<>();
        for (String name : (String[]) Vm.attachment(loader)) {
            providers.add(instantiate(Class.forName(name)));
        }
        return providers.iterator();
    }

    private static Object instantiate(Class<?> type) {
        Object instance = Members.allocate(type);
        Vm.call(type.getName().replace('.', '/') + ".<init>()V", instance);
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
        return new DataInputStream(new ByteArrayInputStream(Vm.jdkFile("lib/tzdb.dat")));
    }
}
