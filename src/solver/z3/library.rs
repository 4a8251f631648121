//! Z3's shared library, which is loaded on first use: that takes longer than all else that a client does.
//!
//! The loader looks for it in the folders that `build/z3.rs` writes into the executable.

use std::ffi::{CStr, CString, NulError, c_char, c_void};
use std::sync::LazyLock;

type Handle = *mut c_void;

/// The functions of `z3_api.h` that are needed to run SMT-LIB.
pub struct Library {
    get_full_version: unsafe extern "C" fn() -> *const c_char,
    global_param_reset_all: unsafe extern "C" fn(),
    global_param_set: unsafe extern "C" fn(*const c_char, *const c_char),
    mk_config: unsafe extern "C" fn() -> Handle,
    del_config: unsafe extern "C" fn(Handle),
    mk_context_rc: unsafe extern "C" fn(Handle) -> Handle,
    del_context: unsafe extern "C" fn(Handle),
    set_error_handler: unsafe extern "C" fn(Handle, *const c_void),
    eval_smtlib2_string: unsafe extern "C" fn(Handle, *const c_char) -> *const c_char,
    _loaded: libloading::Library,
}

pub struct Context {
    library: &'static Library,
    handle: Handle,
}

/// The error is fit to show to the user.
pub fn library() -> Result<&'static Library, String> {
    static LIBRARY: LazyLock<Result<Library, libloading::Error>> = LazyLock::new(Library::load);
    LIBRARY.as_ref().map_err(|error| {
        let cause = std::error::Error::source(error).unwrap_or(error);
        format!("cannot load Z3: {cause}. Build or unpack Cupper again, or put libz3.so in LD_LIBRARY_PATH")
    })
}

impl Library {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: Z3's initialisers have no preconditions, each field has the type that `z3_api.h` declares, and the
        // library stays loaded for as long as the fields exist.
        unsafe {
            let loaded = libloading::Library::new("libz3.so")?;
            Ok(Self {
                get_full_version: *loaded.get("Z3_get_full_version")?,
                global_param_reset_all: *loaded.get("Z3_global_param_reset_all")?,
                global_param_set: *loaded.get("Z3_global_param_set")?,
                mk_config: *loaded.get("Z3_mk_config")?,
                del_config: *loaded.get("Z3_del_config")?,
                mk_context_rc: *loaded.get("Z3_mk_context_rc")?,
                del_context: *loaded.get("Z3_del_context")?,
                set_error_handler: *loaded.get("Z3_set_error_handler")?,
                eval_smtlib2_string: *loaded.get("Z3_eval_smtlib2_string")?,
                _loaded: loaded,
            })
        }
    }

    pub fn version(&self) -> String {
        // SAFETY: it returns a constant C string.
        unsafe { CStr::from_ptr((self.get_full_version)()) }.to_string_lossy().into_owned()
    }

    /// Gives the contexts that are made afterwards these parameters, and the defaults of all others.
    pub fn configure(&self, parameters: &[(&str, &str)]) -> Result<(), NulError> {
        // SAFETY: it has no preconditions.
        unsafe { (self.global_param_reset_all)() };
        for &(name, value) in parameters {
            let (name, value) = (CString::new(name)?, CString::new(value)?);
            // SAFETY: both are C strings, which Z3 copies.
            unsafe { (self.global_param_set)(name.as_ptr(), value.as_ptr()) };
        }
        Ok(())
    }

    /// One that reports errors in its output, where Z3 would by default end the process.
    pub fn context(&'static self) -> Option<Context> {
        // SAFETY: each handle is used only while it is alive and not null. A null handler is allowed.
        unsafe {
            let config = Some((self.mk_config)()).filter(|config| !config.is_null())?;
            let handle = Some((self.mk_context_rc)(config)).filter(|handle| !handle.is_null());
            (self.del_config)(config);
            (self.set_error_handler)(handle?, std::ptr::null());
            Some(Context { library: self, handle: handle? })
        }
    }
}

impl Context {
    pub fn run(&mut self, commands: &CStr) -> String {
        // SAFETY: the context is alive, and the output is copied before the next call reuses its buffer.
        let output = unsafe { CStr::from_ptr((self.library.eval_smtlib2_string)(self.handle, commands.as_ptr())) };
        output.to_string_lossy().into_owned()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle.
        unsafe { (self.library.del_context)(self.handle) }
    }
}
