//! The JDK's own C library, for the methods of `StrictMath` that are native in older JDKs. They are pure, and no other
//! implementation agrees with them in every bit.

use std::ffi::{CString, c_void};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::ptr::{NonNull, null};

/// Never closed.
pub struct Natives(NonNull<c_void>);

// SAFETY: the handle is only passed to `dlsym`, which any thread may call.
unsafe impl Send for Natives {}
// SAFETY: as above.
unsafe impl Sync for Natives {}

impl Natives {
    pub fn open(home: &Path) -> Option<Self> {
        let open = |folder: &str, name: &str| {
            let file = home.join(folder).join(format!("{name}{}", std::env::consts::DLL_SUFFIX));
            let file = CString::new(file.into_os_string().into_vec()).ok()?;
            // SAFETY: these are the libraries of the JDK that Cupper runs anyway; loading them starts no JVM.
            NonNull::new(unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY) })
        };
        // libjava needs libjvm, which is not on the loader's path.
        open("lib/server", "libjvm")?;
        open("lib", "libjava").map(Self)
    }

    pub fn strict_math(&self, name: &str, x: f64, y: f64) -> Option<f64> {
        type Unary = extern "C" fn(*const c_void, *const c_void, f64) -> f64;
        type Binary = extern "C" fn(*const c_void, *const c_void, f64, f64) -> f64;
        let symbol = CString::new(format!("Java_java_lang_StrictMath_{name}")).ok()?;
        // SAFETY: JNI fixes the signatures, and these functions use neither their environment nor their class.
        unsafe {
            let function = NonNull::new(libc::dlsym(self.0.as_ptr(), symbol.as_ptr()))?;
            Some(match name {
                "atan2" | "IEEEremainder" => {
                    std::mem::transmute::<NonNull<c_void>, Binary>(function)(null(), null(), x, y)
                }
                _ => std::mem::transmute::<NonNull<c_void>, Unary>(function)(null(), null(), x),
            })
        }
    }
}
