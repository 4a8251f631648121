//! Digests, ciphers and `SecureRandom`. The JDK's own providers run as bytecode, without the checks of their signatures.

use super::Model::{GivesUp, Java, JavaIn};
use super::environment::lost;
use super::system::SKIPPED;
use super::{FALSE, NOTHING, NULL, Row, TRUE};

pub const MODELS: &[Row] = &[
    ("java/security/MessageDigest.getInstance(Ljava/lang/String;)Ljava/security/MessageDigest;", Java("Digests.named")),
    ("java/security/MessageDigest.getProvider", Java("Digests.provider")),
    ("java/security/SecureRandom.*", JavaIn("Entropy")),
    ("java/security/SecureRandom.getProvider", GivesUp(|vm| lost(vm, "the machine's entropy"))),
    ("java/security/SecureRandom.getAlgorithm", GivesUp(|vm| lost(vm, "the machine's entropy"))),
    ("sun/security/provider/NativePRNG.initIO", NULL),
    ("sun/security/util/Debug.<clinit>", NOTHING),
    ("javax/crypto/JceSecurity.<clinit>", SKIPPED),
    ("javax/crypto/JceSecurity.canUseProvider", TRUE),
    ("javax/crypto/JceSecurity.getVerificationResult", NULL),
    ("javax/crypto/JceSecurity.isRestricted", FALSE),
];
