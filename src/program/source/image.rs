//! The JDK's classes, from its image, and Cupper's embedded ones.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use jimage_rs::JImage;
use rustc_hash::FxHashMap;

use crate::job::File;

const EMBEDDED: [&[(&str, &[u8])]; 2] =
    [include!(concat!(env!("OUT_DIR"), "/java_models.rs")), include!(concat!(env!("OUT_DIR"), "/java_verifier.rs"))];

pub struct Image {
    image: JImage,
    /// The module of each package. Built at the first miss in a package that may be the JDK's.
    modules: OnceLock<FxHashMap<String, String>>,
}

impl Image {
    pub fn open(home: &Path) -> Result<Self, String> {
        let path = home.join("lib/modules");
        let image = JImage::open(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Self { image, modules: OnceLock::new() })
    }

    pub fn class(&self, name: &str) -> Option<File> {
        let embedded = EMBEDDED.iter().copied().flatten().find(|class| class.0 == name);
        let path = format!("{name}.class");
        let bytes = embedded.map(|class| class.1.into()).or_else(|| self.resource(&path))?;
        Some(File { name: path, bytes })
    }

    pub fn resource(&self, path: &str) -> Option<Arc<[u8]>> {
        let read = |module: &str| Some(self.image.find_resource(&format!("/{module}/{path}")).ok()??.into());
        let (package, _) = path.rsplit_once('/')?;
        read("java.base").or_else(|| read(self.module_of(package)?))
    }

    /// Primitive types and Cupper's own classes count as part of `java.base`.
    pub fn module_of_class(&self, name: &str) -> &str {
        let in_base = matches!(self.image.find_resource(&format!("/java.base/{name}.class")), Ok(Some(_)));
        let package = name.rsplit_once('/').filter(|_| !in_base);
        package.and_then(|(package, _)| self.module_of(package)).unwrap_or("java.base")
    }

    pub fn module_of(&self, package: &str) -> Option<&str> {
        // The image lists its packages, so the program's own cost no scan.
        self.image.find_resource(&format!("/packages/{}", package.replace('/', "."))).ok()??;
        let modules = self.modules.get_or_init(|| {
            let mut modules = FxHashMap::default();
            for name in self.image.resource_names_iter().flatten().filter(|name| name.extension == "class") {
                if !modules.contains_key(name.parent.as_ref()) {
                    modules.insert(name.parent.into_owned(), name.module.into_owned());
                }
            }
            modules
        });
        modules.get(package).map(String::as_str)
    }
}
