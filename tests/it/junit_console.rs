//! The class path of JUnit's console launcher.

/// Debian's, which `make test` installs. Their manifests name the jars they need.
pub const JUNIT: &str = "/usr/share/java/junit-jupiter-api.jar:/usr/share/java/junit-jupiter-engine.jar:\
    /usr/share/java/junit-platform-console.jar:/usr/share/java/junit-platform-commons.jar:\
    /usr/share/java/junit-platform-engine.jar:/usr/share/java/junit-platform-launcher.jar:\
    /usr/share/java/junit-platform-reporting.jar:/usr/share/java/opentest4j.jar:/usr/share/java/picocli.jar:\
    /usr/share/java/opentest4j-reporting-events.jar:/usr/share/java/opentest4j-reporting-schema.jar";
