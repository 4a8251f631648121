package cupper.models;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;

/** The JDK's own message digests, found without the millions of instructions that start its providers. */
final class Digests {
    private Digests() {}

    static MessageDigest named(String algorithm) throws NoSuchAlgorithmException {
        String name = switch (algorithm) {
            case "MD2", "MD5" -> algorithm;
            case "SHA", "SHA1", "SHA-1" -> "SHA";
            case "SHA-224", "SHA-256" -> "SHA2$SHA" + algorithm.substring(4);
            case "SHA-384", "SHA-512", "SHA-512/224", "SHA-512/256" -> "SHA5$SHA" + algorithm.substring(4);
            case "SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512" -> "SHA3$SHA" + algorithm.substring(5);
            default -> null;
        };
        if (name == null) {
            return MessageDigest.getInstance(algorithm);
        }
        String type = "sun/security/provider/" + name.replace('/', '_');
        Object engine = Vm.allocate(type);
        Vm.call(type + ".<init>()V", engine);
        String delegate = "java/security/MessageDigest$Delegate$CloneableDelegate";
        Object digest = Vm.allocate(delegate);
        Vm.call(delegate + ".<init>", digest, engine, algorithm, null);
        return (MessageDigest) digest;
    }

    static Provider provider(MessageDigest digest) {
        Provider known = digest.getProvider();
        return known == null && !Loaders.isProgram(digest.getClass()) ? Security.getProvider("SUN") : known;
    }
}
